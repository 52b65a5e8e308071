- name: get_weather
  description: Get the current weather in a city.
  parameters:
    type: object
    properties:
      city: {type: string, description: Name of the city.}
      unit: {type: string, enum: [celsius, fahrenheit], default: celsius, description: Temperature unit.}
    required: [city]
- name: get_time
  description: Get the local time in a city.
  parameters:
    type: object
    properties:
      city: {type: string, description: Name of the city.}
    required: [city]
- name: convert_currency
  description: Convert an amount of money to another currency.
  parameters:
    type: object
    properties:
      amount: {type: number, description: The amount to convert.}
      from_currency: {type: string, description: "Three-letter code, such as CAD."}
      to_currency: {type: string, description: "Three-letter code, such as CHF."}
    required: [amount, from_currency, to_currency]
- name: find_contact
  description: Look up a person in the address book. Returns their phone number and email address.
  parameters:
    type: object
    properties:
      name: {type: string, description: The person's name.}
    required: [name]
- name: send_sms
  description: Send a text message to a phone number.
  parameters:
    type: object
    properties:
      phone: {type: string, description: The recipient's phone number.}
      text: {type: string, description: The message.}
    required: [phone, text]
- name: set_timer
  description: Start a countdown timer.
  parameters:
    type: object
    properties:
      minutes: {type: integer, description: Length in minutes.}
      label: {type: string, description: What the timer is for.}
    required: [minutes]
- name: add_to_shopping_list
  description: Add one item to the shopping list.
  parameters:
    type: object
    properties:
      item: {type: string, description: What to buy.}
      quantity: {type: integer, default: 1, description: How many.}
    required: [item]
- name: set_light
  description: Turn the light in a room on or off.
  parameters:
    type: object
    properties:
      room: {type: string, enum: [kitchen, bedroom, hall, office], description: The room.}
      "on": {type: boolean, description: "True for on, false for off."}
    required: [room, "on"]
- name: play_music
  description: Play music by an artist.
  parameters:
    type: object
    properties:
      artist: {type: string, description: Name of the artist or band.}
      shuffle: {type: boolean, default: false, description: Play in random order.}
    required: [artist]
