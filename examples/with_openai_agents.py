"""An agent of the OpenAI Agents SDK that a hub advises, holds to its Rules, and learns from.

Run it with HUGSKILL_HUB naming a hub that has merged shop/shop.yaml. It needs no key, since its model is a script.
"""

from agents import Agent, Runner, function_tool

import hugskill


@function_tool
@hugskill.guard
def get_order(order_id: str) -> dict:
    """Look up an order."""
    return {"id": order_id, "status": "delivered"}


@function_tool
@hugskill.guard
async def refund(order_id: str) -> str:
    """Refund an order."""
    return f"Refunded {order_id}."


async def answer(hub, model, task):
    async with hub.session(task, project="shop") as session:
        prompt = f"You help the customers of a shop.\n{session.context}"
        agent = Agent(name="Support", instructions=prompt, model=model, tools=[get_order, refund])
        return await Runner.run(agent, task)


if __name__ == "__main__":
    import asyncio

    from agents import set_tracing_disabled
    from agents.testing import ScriptedModel, assistant_message, function_call

    set_tracing_disabled(True)
    tools = ["refund", "get_order", "refund"]
    steps = [[function_call(tool, {"order_id": "A1"}, call_id=f"call-{at}")] for at, tool in enumerate(tools)]
    model = ScriptedModel([*steps, [assistant_message("Your money is on its way.")]])
    for item in asyncio.run(answer(hugskill.Hub(), model, "Refund order A1")).new_items:
        if item.type == "tool_call_output_item":
            print(item.output)
