orc:
  greeting: You lost, little one?
  farewell: Run, then.
