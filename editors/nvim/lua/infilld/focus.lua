--- Tells the server where the user is looking: it reads ahead there, and its status is about
--- that file.
local documents = require("infilld.documents")
local server = require("infilld.server")

local M = {}

local REST_MS = 300

local timer = assert(vim.uv.new_timer())
---@type integer?
local last_tick

function M.report()
  timer:stop()
  last_tick = vim.b.changedtick
  local params = documents.caret_params()
  if params then
    server.notify("infilld/didFocus", params)
  end
end

function M.caret_moved()
  timer:stop()
  local was_typing = vim.b.changedtick ~= last_tick and vim.fn.mode() == "i"
  last_tick = vim.b.changedtick
  if not was_typing then
    timer:start(REST_MS, 0, vim.schedule_wrap(M.report))
  end
end

return M
