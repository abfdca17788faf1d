"""A LangGraph agent that a hub advises, holds to its Rules, and learns from.

Run it with HUGSKILL_HUB naming a hub that has merged shop/shop.yaml. It needs no key, since its model is a script.
"""

from langchain.agents import create_agent

import hugskill


@hugskill.guard
def get_order(order_id: str) -> dict:
    """Look up an order."""
    return {"id": order_id, "status": "delivered"}


@hugskill.guard
def refund(order_id: str) -> str:
    """Refund an order."""
    return f"Refunded {order_id}."


def answer(hub, model, task):
    with hub.session(task, project="shop") as session:
        prompt = f"You help the customers of a shop.\n{session.context}"
        graph = create_agent(model, [get_order, refund], system_prompt=prompt)
        return graph.invoke({"messages": [("user", task)]})


if __name__ == "__main__":
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langsmith import tracing_context

    class ScriptedModel(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    tools = ["refund", "get_order", "refund"]
    calls = [{"name": tool, "args": {"order_id": "A1"}, "id": f"call-{at}"} for at, tool in enumerate(tools)]
    steps = [*(AIMessage("", tool_calls=[call]) for call in calls), "Your money is on its way."]
    with tracing_context(enabled=False):
        state = answer(hugskill.Hub(), ScriptedModel(messages=iter(steps)), "Refund order A1")
    for message in state["messages"]:
        if message.type == "tool":
            print(message.text)
