- name: search_flights
  description: Find flights between two cities on a date.
  parameters:
    type: object
    properties:
      origin: {type: string, description: City of departure.}
      destination: {type: string, description: City of arrival.}
      date: {type: string, description: "The date, as YYYY-MM-DD."}
      direct_only: {type: boolean, default: false, description: Leave out flights with stops.}
    required: [origin, destination, date]
- name: flight_status
  description: Get the status and gate of a flight.
  parameters:
    type: object
    properties:
      flight_number: {type: string, description: The flight number.}
    required: [flight_number]
- name: get_booking
  description: Get the details of a booking.
  parameters:
    type: object
    properties:
      reference: {type: string, description: The booking reference.}
    required: [reference]
- name: cancel_booking
  description: Cancel a booking.
  parameters:
    type: object
    properties:
      reference: {type: string, description: The booking reference.}
      quote_only: {type: boolean, default: false, description: "Only work out the fee, without cancelling."}
    required: [reference]
- name: find_hotels
  description: Find hotels in a city.
  parameters:
    type: object
    properties:
      city: {type: string, description: Name of the city.}
      max_price: {type: number, description: Highest price a night.}
    required: [city]
- name: add_baggage
  description: Add checked bags to a booking.
  parameters:
    type: object
    properties:
      reference: {type: string, description: The booking reference.}
      bags: {type: integer, description: Number of bags to add.}
    required: [reference, bags]
- name: visa_rules
  description: Get the entry rules for visiting a country.
  parameters:
    type: object
    properties:
      country: {type: string, description: The country to visit.}
    required: [country]
- name: airport_wait
  description: Get the waiting time at an airport's security check.
  parameters:
    type: object
    properties:
      airport: {type: string, description: Three-letter airport code.}
    required: [airport]
