description: Weather reports and forecasts
terms: [weather, forecast, rain, snow, wind, sunshine]
examples:
  - do I need an umbrella today
