-- The `busted` command is tied to one interpreter; this file runs on whichever is given it.
require("busted.runner")({ standalone = false })
