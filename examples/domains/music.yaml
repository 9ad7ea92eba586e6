description: Play music and control the player
terms: [song, album, playlist, artist, radio, jazz, rock, classical music, volume]
examples:
  - put on something by Nina Simone
  - skip this track
