-- busted's clocks.
return { gettime = os.time, monotime = os.clock, sleep = error }
