description: Switch and dim the lamps
terms: [lights, lamp, dimmer, brightness]
examples:
  - it is too dark in here
