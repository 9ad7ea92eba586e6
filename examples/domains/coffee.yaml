description: Take orders at a coffee bar
terms:
  - espresso
  - americano
  - cappuccino
  - latte
  - macchiato
  - flat white
  - cold brew
  - decaf
  - oat milk
  - syrup
examples:
  - a large one with an extra shot, to go
