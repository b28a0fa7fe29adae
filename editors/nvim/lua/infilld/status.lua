--- Puts the state of things into words.
local documents = require("infilld.documents")
local pause = require("infilld.pause")
local server = require("infilld.server")

local M = {}

---@return string
local function server_summary()
  local status = server.status
  if status.state == "loading" and status.percent then
    return ("downloading %d%%"):format(status.percent)
  elseif status.state == "fallback" then
    return "no model"
  elseif status.state ~= "ready" then
    return status.state
  elseif status.busy then
    return "working"
  end
  return status.model and ("%s (%s)"):format(status.model, status.device or "remote") or "ready"
end

---@return string
local function summary()
  if not documents.is_text(0) then
    return "off in this buffer"
  elseif pause.applies_to(nil) then
    return "paused"
  elseif pause.applies_to(vim.bo.filetype) then
    return "paused for " .. vim.bo.filetype
  end
  return server_summary()
end

--- For a status line, which has no room for the server's message.
---@return string
function M.brief()
  if not documents.is_text(0) then
    return ""
  end
  local has_more = server.status.message ~= "" and server.status.state ~= "loading"
  return "infilld: " .. summary() .. (has_more and ", see :Infilld" or "")
end

---@return string
function M.full()
  return vim.trim(("infilld: %s. %s"):format(summary(), server.status.message))
end

function M.explain_silence()
  local is_all_well = server.status.state == "ready"
    and server.status.message == ""
    and documents.is_text(0)
    and not pause.applies_to(vim.bo.filetype)
  vim.notify(is_all_well and "infilld: No suggestion here." or M.full())
end

--- A download is long, and not everyone has us in the status line.
---@param previous infilld.Status
function M.announce(previous)
  if server.status.percent and not previous.percent then
    vim.notify("infilld: Downloading the model; :Infilld shows the progress.")
  end
  vim.cmd.redrawstatus({ bang = true })
end

return M
