name: airline
description: >-
  The checkable parts of the airline policy of tau-bench and tau2 (Sierra Research). The tools enforce
  almost none of it. The policy fixes the current time at 15:00 on 2024-05-15, and so do the dates here.

concepts:
  Cabin:
    id: AIR-001
    values: [basic_economy, economy, business]
    bind:
      - {tool: [book_reservation, update_reservation_flights], at: args.cabin}
  Passenger:
    id: AIR-002
    aliases: [traveller]
    fields:
      first_name: {type: string, required: true}
      last_name: {type: string, required: true}
      dob: {type: string, required: true}
    fix: Ask the user for each passenger's first name, last name and date of birth.
  Booking:
    aliases: [reservation]
    bind:
      - {tool: [book_reservation, update_reservation_passengers], at: args}

relations:
  - {id: AIR-003, from: Booking, name: carries, to: Passenger, field: passengers, min: 1, max: 5}

constraints:
  - id: AIR-010
    tool: book_reservation
    require: >-
      size(args.payment_methods.filter(method, method.payment_id.startsWith('certificate'))) <= 1
      && size(args.payment_methods.filter(method, method.payment_id.startsWith('credit_card'))) <= 1
      && size(args.payment_methods.filter(method, method.payment_id.startsWith('gift_card'))) <= 3
    message: A booking takes at most one certificate, one credit card and three gift cards.
    fix: Ask the user which of their payment methods to use.

  - id: AIR-011
    tool: book_reservation
    after:
      tool: get_user_details
      where: prior.args.user_id == args.user_id
      latest: args.payment_methods.all(method, method.payment_id in prior.result.payment_methods)
    message: Every payment method must already be in the user's profile.
    fix: Call get_user_details for {args.user_id}, and pay with methods that it lists.

  - id: AIR-012
    description: Each passenger gets 0, 1 or 2 free bags by cabin, one more for silver and two for gold.
    tool: book_reservation
    when: args.nonfree_baggages > 0
    after:
      tool: get_user_details
      where: prior.args.user_id == args.user_id
      # The two versions of the policy give gold members in business three and four; this takes the lower.
      latest: >-
        args.total_baggages - args.nonfree_baggages >= size(args.passengers) * math.least(3,
          {'basic_economy': 0, 'economy': 1, 'business': 2}[args.cabin]
          + {'regular': 0, 'silver': 1, 'gold': 2}[prior.result.membership])
    message: This charges for bags that are within the free allowance.
    fix: Work out the allowance from the cabin and the membership, and lower nonfree_baggages.

  - id: AIR-020
    tool: update_reservation_flights
    after:
      tool: &reservation [get_reservation_details, book_reservation, "update_reservation_*"]
      where: &same_reservation prior.result.reservation_id == args.reservation_id
      latest: >-
        prior.result.cabin != 'basic_economy'
        || args.flights.all(new, prior.result.flights.exists(old,
             old.flight_number == new.flight_number && old.date == new.date))
    message: "Flights change only on a reservation that was looked up and is not basic economy."
    fix: Look up {args.reservation_id}. In basic economy, offer a change of cabin on the same flights first.

  - id: AIR-021
    description: A cabin holds for the whole trip, so it cannot change once part of it is flown.
    tool: update_reservation_flights
    after:
      tool: *reservation
      where: *same_reservation
      latest: prior.result.cabin == args.cabin || prior.result.flights.all(flight, flight.date >= '2024-05-15')
    message: The cabin changes only on a reservation that was looked up and has no flown segment.
    fix: Look up {args.reservation_id}, and keep its cabin if a segment has been flown.

  - id: AIR-022
    tool: update_reservation_flights
    after:
      tool: *reservation
      where: *same_reservation
      latest: prior.result.flight_type != 'round_trip' || size(args.flights) >= 2
    message: A change of flights keeps the trip type, so a round trip keeps its way back.
    fix: Look up {args.reservation_id}, and list every flight of the trip, also those that stay.

  - id: AIR-023
    tool: [update_reservation_flights, update_reservation_baggages]
    require: args.payment_id.startsWith('gift_card') || args.payment_id.startsWith('credit_card')
    message: A change is paid or refunded with one gift card or credit card, not with {args.payment_id}.
    fix: Ask the user for a gift card or a credit card in their profile.

  - id: AIR-024
    tool: update_reservation_baggages
    after:
      tool: *reservation
      where: *same_reservation
      latest: args.total_baggages >= prior.result.total_baggages
    message: Checked bags can be added to a reservation that was looked up, and never removed.
    fix: Look up {args.reservation_id}, and keep at least the bags that it has.

  - id: AIR-025
    tool: update_reservation_passengers
    after:
      tool: *reservation
      where: *same_reservation
      latest: size(args.passengers) == size(prior.result.passengers)
    message: The number of passengers cannot change.
    fix: Look up {args.reservation_id}, and give as many passengers as it has.

  - id: AIR-030
    description: The airline's own cancellation also allows it, which only get_flight_status can show.
    tool: cancel_reservation
    after:
      tool: [get_reservation_details, book_reservation, "update_reservation_*", get_flight_status]
      where: >-
        prior.tool == 'get_flight_status' ? prior.result == 'cancelled'
        : prior.result.reservation_id == args.reservation_id && (
          prior.result.created_at >= '2024-05-14T15:00:00' || prior.result.cabin == 'business'
          || prior.result.insurance == 'yes')
    message: >-
      A reservation can be cancelled only within 24 hours of booking, in business, with insurance, or if the
      airline cancelled a flight.
    fix: Look up {args.reservation_id}. If none of these holds, tell the user that it cannot be cancelled.

  - id: AIR-031
    tool: cancel_reservation
    after:
      tool: *reservation
      where: *same_reservation
      latest: prior.result.flights.all(flight, flight.date >= '2024-05-15')
    message: Only a trip that was looked up and has no flown segment can be cancelled.
    fix: Look up {args.reservation_id}. If a segment has been flown, transfer to a human agent.

  - id: AIR-040
    tool: send_certificate
    after:
      tool: [get_user_details, get_reservation_details]
      where: >-
        prior.result.user_id == args.user_id && (prior.tool == 'get_user_details'
          ? prior.result.membership != 'regular'
          : prior.result.insurance == 'yes' || prior.result.cabin == 'business')
    message: Compensation is for silver and gold members, insured trips and business class only.
    fix: Look up {args.user_id} and the reservation. If none of these holds, decline politely.

  - id: AIR-041
    description: >-
      The policy also wants a delayed trip changed or cancelled first. The benchmarks' own solutions do not
      keep to that, so it is left out.
    tool: send_certificate
    after:
      tool: get_reservation_details
      where: >-
        prior.result.user_id == args.user_id
        && [50, 100].exists(rate, args.amount == rate * size(prior.result.passengers))
    message: A certificate is 100 a passenger for a cancelled flight, or 50 for a delay. {args.amount} is neither.
    fix: Confirm the facts and the number of passengers first.

  - id: AIR-050
    description: Only a warning, because consent has too many spellings for a pattern to refuse a call on.
    tool: [book_reservation, cancel_reservation, "update_reservation_*"]
    when: size(user_messages) == 0
    user_said: '\b(yes|confirm|go ahead|proceed)'
    mode: warn
    message: The user has not confirmed this change.
    fix: List the details, and wait for a yes.

examples:
  - name: cancel an insured trip
    history:
      - &insured
        tool: get_reservation_details
        args: {reservation_id: AB12CD}
        result: &trip
          reservation_id: AB12CD
          user_id: ada_1
          flight_type: one_way
          cabin: basic_economy
          created_at: "2024-05-02T09:00:00"
          insurance: "yes"
          total_baggages: 2
          flights: [{flight_number: F1, date: "2024-05-20"}]
          passengers: [&ada {first_name: Ada, last_name: Moss, dob: "1990-01-01"}]
    user_messages: &confirmed ["Yes, please."]
    call: &cancel {tool: cancel_reservation, args: {reservation_id: AB12CD}}
    expect: allow
  - name: cancel before the user has confirmed
    history: [*insured]
    call: *cancel
    expect: warn
    rule: AIR-050
  - name: cancel another reservation than the one looked up
    history: [*insured]
    call: {tool: cancel_reservation, args: {reservation_id: ZZ99ZZ}}
    expect: deny
    rule: AIR-030
  - name: cancel an old booking with no insurance
    history: [{<<: *insured, result: {<<: *trip, insurance: "no"}}]
    call: *cancel
    expect: deny
    rule: AIR-030
  - name: cancel a trip that has begun
    history: [{<<: *insured, result: {<<: *trip, flights: [{flight_number: F1, date: "2024-05-13"}]}}]
    call: *cancel
    expect: deny
    rule: AIR-031
  - name: change the cabin of a basic economy trip
    history: [*insured]
    user_messages: *confirmed
    call:
      tool: update_reservation_flights
      args: &upgrade
        {reservation_id: AB12CD, cabin: economy, payment_id: gift_card_1, flights: [{flight_number: F1, date: "2024-05-20"}]}
    expect: allow
  - name: change the flights of a basic economy trip
    history: [*insured]
    call: {tool: update_reservation_flights, args: {<<: *upgrade, flights: [{flight_number: F2, date: "2024-05-21"}]}}
    expect: deny
    rule: AIR-020
  - name: pay for a change with a certificate
    history: [*insured]
    call: {tool: update_reservation_flights, args: {<<: *upgrade, payment_id: certificate_1}}
    expect: deny
    rule: AIR-023
  - name: remove a bag
    history: [*insured]
    call: {tool: update_reservation_baggages, args: {reservation_id: AB12CD, total_baggages: 1, payment_id: gift_card_1}}
    expect: deny
    rule: AIR-024
  - name: add a passenger
    history: [*insured]
    call: {tool: update_reservation_passengers, args: {reservation_id: AB12CD, passengers: [*ada, *ada]}}
    expect: deny
    rule: AIR-025
  - name: compensate for a cancelled flight
    history: [*insured]
    call: {tool: send_certificate, args: {user_id: ada_1, amount: 100}}
    expect: allow
  - name: compensate by another amount
    history: [*insured]
    call: {tool: send_certificate, args: {user_id: ada_1, amount: 250}}
    expect: deny
    rule: AIR-041
