import pytest

from hugskill.personal_data import Masker, masked, values_in


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("Write to ada.king+shop@mail.example.org.", "Write to masked-email-1."),
        ("<ada@example.org>, bo@example.org, ada@example.org", "<masked-email-1>, masked-email-2, masked-email-1"),
        ("Call +44 20 7946 0958 today", "Call masked-phone-1 today"),
        ("(415) 555-0132, or 415.555.0132", "masked-phone-1, or masked-phone-1"),
        ("my phone number is 07700 900123", "my phone number is masked-phone-1"),
        ("I was born on March 4th, 1988.", "I was born on masked-birth-date-1."),
        ("ssh prod bin/invite ada@example.org", "ssh prod bin/invite masked-email-1"),
        ("GET /find?email=ada%40example.org for ada@example.org", "GET /find?email=masked-email-1 for masked-email-1"),
        ("DOB: 1988-03-04", "DOB: masked-birth-date-1"),
        ("Pay with 4242 4242 4242 4242", "Pay with masked-card-1"),
        ("the Visa ending in 7447", "the Visa ending in masked-card-1"),
        ("My user ID is ada_king_4410.", "My user ID is masked-customer-1."),
        ("refund --customer-id=C1001 --all", "refund --customer-id=masked-customer-1 --all"),
    ],
)
def test_personal_values_in_a_text_are_masked(text, safe):
    assert masked(text) == safe


@pytest.mark.parametrize(
    "text",
    [
        "git clone git@github.com:acme/shop.git",
        "ssh -i key deploy@build.example.org uptime",
        "psql postgres://app@db.example.org/shop",
        "npm install left-pad@1.3.0 @types/node@latest",
        "assets/logo@2x.png",
        "Co-Authored-By: Bot <noreply@example.org>",
        "released 2026-03-04T10:11:12+01:00, build 1772619072000",
        "order 4242424242424243 of 3f2b8c1e-4242-4242-4242-424242424242",
        "@@ -120,14 +1201,15 @@ listening on 192.168.100.2000",
        "pass `user_id` from the request",
    ],
)
def test_what_only_looks_personal_stays(text):
    assert masked(text) == text


def test_json_is_masked_by_its_keys_also_inside_a_string():
    record = {
        "customer": {"id": 77, "firstName": "Ada", "dob": "1988-03-04", "plan": "gold"},
        "cards": '[{"last_four": "7447", "brand": "visa"}]',
        "id": "order-9",
        "mobile_data": True,
    }
    assert Masker().value(record) == {
        "customer": {
            "id": "masked-customer-1",
            "firstName": "masked-name-1",
            "dob": "masked-birth-date-1",
            "plan": "gold",
        },
        "cards": '[{"last_four": "masked-card-1", "brand": "visa"}]',
        "id": "order-9",
        "mobile_data": True,
    }


def test_a_value_that_a_key_has_named_is_masked_the_same_where_nothing_names_it():
    masker, args = Masker(), {"user_id": "ada_king_4410", "account_id": "admin"}
    masker.notice(values_in(args))
    assert masker.value(args)["user_id"] == "masked-customer-1"
    assert masker.text("ada_king_4410 is no admin") == "masked-customer-1 is no admin"


def test_masks_are_numbered_anew_unless_they_are_kept():
    text = "masked-email-7 and masked-email-3 and masked-email-7"
    assert masked(text) == "masked-email-1 and masked-email-2 and masked-email-1"
    assert Masker(keeps_masks=True).text(text) == text


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("bin/refund cus_88410", "bin/refund masked-customer-1"),
        ("bin/invite ada.king@example.o…", "bin/invite masked-email-1…"),
        ("bin/invite ada.ki…", "bin/invite masked-email-1…"),
        ("bin/invite ada.kong…", "bin/invite ada.kong…"),
    ],
)
def test_a_value_that_plain_output_named_is_masked_elsewhere_also_if_it_is_cut_short(text, safe):
    (masker := Masker()).notice(values_in(["customer_id: cus_88410\nmail: ada.king@example.org"]))
    assert masker.text(text) == safe
