-- Describes the native half, which is private. `modules.lua` finds it.

---@class resource.Store: userdata One version of one file, in the binary format.
---@class resource.ReadOptions: userdata

---@class resource.Mount
---@field guessed_name fun(self): string? A name in a zip whose encoding is not known.

---@class resource.Origin What a load read, to tell whether another would differ.
---@field is_empty fun(self): boolean
---@field is_found fun(self): boolean
---@field names fun(self): string[] The file and its `$blob` files.

---@alias resource.Host fun(operation: string, mount: integer, name: string): boolean, any
---@alias resource.Expand fun(value: any, holder: table?, key: any): any, string?

---One manager's mounts and pool. A load gives an origin, then a store or `nil` and a message.
---@class resource.Io
---@field set_mounts fun(self, mounts: resource.Mount[])
---@field list fun(self, host: resource.Host, dir: string): string[]?, string?
---@field load fun(self, host: resource.Host, name, options, map, verify): ...
---@field has_changed fun(self, host: resource.Host, origin: resource.Origin, is_polling): boolean
---@field is_source_over fun(self, host: resource.Host, name: string, bytes: integer): boolean
---@field submit fun(self, ticket: integer, priority: number, name, options, map)
---@field prioritize fun(self, ticket: integer, priority: number)
---@field cancel fun(self, ticket: integer)
---@field poll fun(self, host: resource.Host): ...
---@field take fun(self, host: resource.Host, ticket: integer): ...
---@field ready fun(self): integer
---@field set_threads fun(self, threads: integer?)
---@field close fun(self)

---Each function is described where `src/binding/` defines it. These concern files and proxies:
---
---  data:      new_file, set_data, drop_data, open, is_open
---  reading:   warm, table, copy, index, locate, peek, keys, links, entries
---  paths:     child, share_level, rows, subject, parent_of, keys_of, file_of, is_live, place_of
---  sampling:  sample, suspend, resume, is_held, tidy, hold_rows
---@class resource.Core
---@field VERSION string
---@field SYNTAXES string[]
---@field SIZED_SYNTAXES string[]
---@field MARKERS_HINT string
---@field COLUMN_TYPES string[]
---@field null lightuserdata
---@field now fun(): number
---@field protect fun(work: function, ...): boolean, ...
---@field new_io fun(): resource.Io
---@field [string] function
local core = require "resource.core"

return core
