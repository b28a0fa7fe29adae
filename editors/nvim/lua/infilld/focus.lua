--- Tells the server where the user is looking: it reads ahead there, and its status is about
--- that file.
local documents = require("infilld.documents")
local server = require("infilld.server")

local M = {}

local REST_MS = 300
--- Another line needs another prompt. This is just longer than a held key takes to repeat.
local NEW_LINE_REST_MS = 60

local timer = assert(vim.uv.new_timer())
---@type integer?
local last_tick
--- Where the server last heard of the caret, from here or through a request.
---@type integer?
local known_line

function M.report()
  timer:stop()
  last_tick, known_line = vim.b.changedtick, vim.fn.line(".")
  local params = documents.caret_params()
  if params then
    server.notify("infilld/didFocus", params)
  end
end

function M.caret_moved()
  timer:stop()
  local was_typing = vim.b.changedtick ~= last_tick and vim.fn.mode() == "i"
  last_tick = vim.b.changedtick
  local line = vim.fn.line(".")
  if was_typing then
    known_line = line
  else
    timer:start(line == known_line and REST_MS or NEW_LINE_REST_MS, 0, vim.schedule_wrap(M.report))
  end
end

return M
