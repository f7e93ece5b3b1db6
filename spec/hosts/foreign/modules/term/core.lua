-- busted asks whether it may use colours.
return {
  isatty = function()
    return false
  end,
}
