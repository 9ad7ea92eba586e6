description: Fetch food and drink, and work the kitchen's appliances
terms:
  - fridge
  - dishwasher
  - microwave
  - oven
  - cupboard
  - kettle
  - cup
  - plate
  - fruit
  - vegetables
  - milk
  - juice
examples:
  - bring me a glass of water
  - put the dirty dishes away
  - heat up the soup
