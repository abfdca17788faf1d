"""A procedure keeps the steps that successes need, says when a step is taken, and where a value comes from."""

import re
from itertools import combinations

import pytest

from benchmarks.plants import WORDS, shell, tool
from tests.support import preview, run, text_of


def won(number, calls, task="Lend me a book", **fields):
    return run(number, calls, task=task, outcome="success", **fields)


def look(name, result, **args):
    return {"tool": name, "args": args, "result": result}


def member(number, **record):
    return look("get_member", {"joined": number, **record}, member_id=f"M{number:03}")


def act(name, number, **args):
    return tool(name, member_id=f"M{number:03}", **args)


def page(runs, goal="lend_book"):
    """The Skill whose procedure has this goal."""
    [draft] = [
        draft
        for _, draft in preview(runs).proposals
        if any(lesson.kind == "procedure" and lesson.goal[0] == goal for lesson in draft.lessons)
    ]
    return text_of(draft)


def steps(text):
    return re.findall(r"(?m)^\d+\. (.*)", text)


def tools(text):
    return [re.search(r"[Cc]all `(\w+)`", step)[1] for step in steps(text)]


def step_for(name, text):
    return steps(text)[tools(text).index(name)]


def loans(count, **args):
    return [won(n, [member(n), act("lend_book", n, **args)], f"Lend a book to M{n:03}") for n in range(count)]


def loans_with(*extra, count=18):
    """Every third member is blocked, and only their Runs make the extra calls."""
    return [
        won(
            n,
            [
                member(n, status="active" if n % 3 else "blocked"),
                *(act(name, n) for name in extra if not n % 3),
                act("lend_book", n),
            ],
        )
        for n in range(count)
    ]


def loans_with_fines():
    """Every payment follows a request. Other tasks make the request too, and the first loan has no fine."""

    def lent(n):
        strays = [tool(f"{verb}_{WORDS[n]}") for verb in ("note", "tag", "ping")]
        fine = [act("request_payment", n), tool("make_payment")] if n else []
        return won(n, [member(n), *strays, *fine, act("lend_book", n)])

    return [
        *map(lent, range(12)),
        *(won(n, [member(n), act("request_payment", n)], "Send me my bill") for n in range(12, 32)),
        *(won(n, [member(n), act("renew_card", n)], "Renew my card") for n in range(32, 51)),
    ]


def test_no_procedure_pays_without_the_request_that_every_payment_follows():
    assert tools(page(loans_with_fines())) == ["get_member", "request_payment", "make_payment", "lend_book"]


def test_a_step_that_users_ask_for_brings_the_steps_that_it_needs_in_this_task():
    text = page(loans_with_fines(), "request_payment")
    assert tools(text) == ["get_member", "request_payment", "make_payment", "lend_book"]
    assert step_for("make_payment", text).startswith("If the user asks for step 4: ")


def test_a_step_taken_in_one_state_says_so():
    text = page(loans_with("unblock_member"))
    assert steps(text)[1].startswith("If `status` in the result of step 1 is `blocked`: call `unblock_member`")


def test_the_steps_around_a_conditional_one_have_no_condition():
    text = page(loans_with("unblock_member"))
    assert step_for("lend_book", text).startswith("Call ")


def test_the_evidence_counts_the_runs_on_both_sides_of_a_condition():
    text = page(loans_with("unblock_member"))
    assert "Step 2: the condition held in all 4 distinct successful Runs with the step, and in 0 of the 8" in text


def test_the_evidence_claims_only_the_steps_that_most_runs_took():
    assert "took steps 1 and 3, such as" in page(loans_with("unblock_member"))


def test_steps_that_belong_together_have_one_condition_and_keep_their_order():
    text = page(loans_with("quote_fine", "charge_fine"))
    assert tools(text) == ["get_member", "quote_fine", "charge_fine", "lend_book"]
    assert "is `blocked`" in step_for("quote_fine", text)
    assert "is `blocked`" in step_for("charge_fine", text)


def test_a_step_that_needs_a_conditional_one_is_never_taken_without_it():
    def served(n):
        status = "active" if n % 2 else "blocked"
        calls = [member(n, status=status)]
        if status == "blocked":
            calls.append(look("quote_fine", {"kind": "waived" if n % 4 else "due"}, member_id=f"M{n:03}"))
        if not n % 4:
            calls.append(act("charge_fine", n))
        return won(n, [*calls, act("lend_book", n)])

    text = page([served(n) for n in range(36)])
    assert step_for("charge_fine", text).startswith(
        "Only if you took step 2 and `kind` in the result of step 2 is `due`"
    )


def test_one_amount_over_another_can_be_the_condition():
    def served(n):
        record = member(n, books_held=n % 2 + (1 if n % 3 else 9), book_limit=4 + n % 4)
        return won(n, [record, *([] if n % 3 else [act("raise_limit", n)]), act("lend_book", n)])

    assert step_for("raise_limit", page([served(n) for n in range(18)])).startswith(
        "If `book_limit` is less than `books_held` in the result of step 1: "
    )


def test_amounts_that_always_compare_alike_are_no_condition():
    def served(n):
        record = member(n) if n % 3 else member(n, book_limit=20, price_per_book=1)
        return won(n, [record, *([] if n % 3 else [act("raise_limit", n)]), act("lend_book", n)])

    assert "raise_limit" not in page([served(n) for n in range(18)])


def test_a_line_of_a_commands_report_can_be_the_condition():
    def shipped(n):
        report = {**shell("dbtool status"), "result": "Schema is current." if n % 3 else "Migrations are pending."}
        return won(n, [report, *([] if n % 3 else [shell("dbtool migrate")]), shell("shipit publish")], "Publish it")

    text = page([shipped(n) for n in range(18)], "shipit")
    assert steps(text)[1] == "If the result of step 1 says `Migrations are pending`: run `dbtool migrate`."


def test_a_step_that_runs_take_in_any_state_gets_no_condition_and_is_left_out():
    def served(n):
        extra = [] if n % 3 else [act("send_leaflet", n)]
        return won(n, [member(n, status="active" if n % 2 else "blocked"), *extra, act("lend_book", n)])

    assert tools(page([served(n) for n in range(18)])) == ["get_member", "lend_book"]


def test_one_job_that_was_run_many_times_shows_no_condition():
    runs = loans_with("unblock_member")
    runs = [item if n % 3 else {**item, "calls": runs[0]["calls"]} for n, item in enumerate(runs)]
    assert "unblock_member" not in page(runs)


def test_held_out_sessions_do_not_supply_a_condition():
    usual = [won(n, [member(n, status="active"), act("lend_book", n)]) for n in range(14)]
    late = [won(n, [member(n, status="blocked"), act("unblock_member", n), act("lend_book", n)]) for n in range(14, 20)]
    assert "unblock_member" not in page(usual + late)


def wrapped_loans(request):
    return [
        won(
            n,
            [member(n), *([] if n % 3 else [act("wrap_gift", n)]), act("lend_book", n)],
            "Lend me a book." + ("" if n % 3 else request),
        )
        for n in range(18)
    ]


def test_a_step_that_users_ask_for_says_so():
    text = page(wrapped_loans(" Wrap it as a gift."))
    assert step_for("wrap_gift", text).startswith("If the user asks for it: ")


@pytest.mark.parametrize("request_", [" I am in Lisbon.", " It was a gift."])
def test_a_word_that_merely_goes_with_a_step_is_no_condition(request_):
    assert "wrap_gift" not in page(wrapped_loans(request_))


def test_a_lookup_that_finds_an_id_which_some_users_lack_is_a_step_for_them():
    def served(n):
        book = f"B{n:03}"
        search = [] if n % 2 else [look("search_catalogue", {"hits": [{"id": book}]}, title=WORDS[n])]
        task = f"Lend {book} to M{n:03}" if n % 2 else f"Lend {WORDS[n]} to M{n:03}"
        return won(n, [member(n), *search, act("lend_book", n, book_id=book)], task)

    text = page([served(n) for n in range(10)])
    assert steps(text)[1].startswith("If you have yet to find `book_id` for step 3: call `search_catalogue`")
    assert "- `book_id`: from the request or `hits[].id` in the result of step 2." in text


def test_lookups_that_find_the_same_id_are_offered_as_alternatives():
    def served(n):
        search = look("search_catalogue" if n % 2 else "list_holds", {"hits": [{"id": f"B{n:03}"}]}, title=WORDS[n])
        return won(n, [member(n), search, act("lend_book", n, book_id=f"B{n:03}")])

    assert "Steps 2 and 3 are different ways to find `book_id`." in page([served(n) for n in range(10)])


def loans_of_a_copy(taken):
    def served(n):
        copies = [{"id": f"C{n}0{at}", "status": "shelved" if at == n % 3 else "out"} for at in range(3)]
        calls = [look("list_copies", copies, title=WORDS[n]), tool("lend_book", copy_id=f"C{n}0{taken(n)}")]
        return won(n, calls)

    return [served(n) for n in range(10)]


def test_a_step_says_which_record_of_a_list_it_is_for():
    text = page(loans_of_a_copy(lambda n: n % 3))
    assert "Take the `copy_id` of the record whose `status` is `shelved` in the result of step 1." in steps(text)[1]


def test_no_state_picks_a_record_if_runs_took_one_in_any_state():
    assert "Take the" not in page(loans_of_a_copy(lambda n: 0))


def test_a_repeated_lookup_says_how_to_know_the_right_record():
    def served(n):
        cards = [look("get_card", {"barcode": f"77{n}{at}"}, card_id=f"K{n}0{at}") for at in range(2)]
        calls = [*cards, tool("lend_book", card_id=f"K{n}01"), tool("print_slip"), tool("open_gate")]
        return won(n, calls, f"Lend me a book, my barcode is 77{n}1")

    text = page([served(n) for n in range(9)], "open_gate")
    assert "Repeat until `barcode` in its result is the one that the user gave" in steps(text)[0]


def test_a_value_that_many_runs_give_unasked_is_a_constant():
    assert "`ledger` set to `main`" in page(loans(8, ledger="main"))


def test_a_value_that_three_users_chose_is_no_constant():
    def served(n):
        calls = [member(n), *(act(name, n) for name in ("scan_card", "quote_fine", "charge_fine"))]
        said = "Lend me a book" + (", and spare me the receipt" if n < 3 else "")
        return won(n, [*calls, act("lend_book", n, receipt=False)], said)

    text = page([served(n) for n in range(5)])
    assert "set to" not in text
    assert "`receipt`: from the request" in text


def test_a_value_from_one_job_that_was_run_many_times_is_no_constant():
    runs = [{**item, "calls": loans(3, days=14)[n % 3]["calls"]} for n, item in enumerate(loans(9))]
    assert "set to `14`" not in page(runs)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ({"receipt": False}, "I don't need a receipt."),
        ({"delivery": "NEXT_DAY"}, "Next-day, please."),
        ({"weeks": 2}, "For a fortnight, so two of them."),
    ],
)
def test_a_value_that_users_chose_is_an_input_though_they_all_chose_the_same(args, said):
    text = page([{**item, "task": f"{item['task']}. {said}"} for item in loans(8, **args)])
    assert "set to" not in text
    assert re.search(rf"`{next(iter(args))}`: from the request", text)


def test_real_runs_give_no_procedure_that_pays_without_the_request(hub, data):
    # Which procedures are proposed depends on the others that recall must tell them from, so several sets are tried.
    files = sorted((data / "runs/telecom").glob("*.json"))
    drafts = [
        draft
        for some in (files, *combinations(files, 2))
        for _, draft in hub.learn(list(some), project="telecom", dry_run=True).proposals
    ]
    paying = [path for draft in drafts if "make_payment" in (path := tools(text_of(draft)))]
    assert paying
    assert all("send_payment_request" in path[: path.index("make_payment")] for path in paying)
