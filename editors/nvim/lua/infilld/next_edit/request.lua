--- The messages about next edits. Only the newest request counts.
local documents = require("infilld.documents")
local pause = require("infilld.pause")
local server = require("infilld.server")

local M = {}

---@class infilld.InlineEdit
---@field text string
---@field range lsp.Range
---@field textDocument lsp.VersionedTextDocumentIdentifier
---@field command? lsp.Command

---@type { client: vim.lsp.Client, id?: integer }?
local pending

function M.cancel()
  if pending and pending.client.requests[pending.id] and not pending.client:is_stopped() then
    pending.client:cancel_request(pending.id)
  end
  pending = nil
end

--- `receive` is called only if there is an edit, and the request was not cancelled.
---@param receive fun(item: infilld.InlineEdit)
function M.send(receive)
  M.cancel()
  local client, params = server.client(), documents.caret_params()
  if not (client and params) or pause.applies_to(vim.bo.filetype) then
    return
  end
  params.textDocument.version = documents.version(vim.api.nvim_get_current_buf())
  local request = { client = client }

  ---@param err? lsp.ResponseError
  ---@param result? { edits: infilld.InlineEdit[] }
  local function answered(err, result)
    if pending ~= request then
      return
    end
    pending = nil
    -- The program may be older than the plugin.
    if err and err.code ~= vim.lsp.protocol.ErrorCodes.MethodNotFound then
      vim.notify_once("infilld: " .. err.message, vim.log.levels.ERROR)
    elseif result and result.edits[1] then
      receive(result.edits[1])
    end
  end

  pending = request
  request.id = select(2, client:request("textDocument/copilotInlineEdit", params, answered))
end

---@param item infilld.InlineEdit
function M.report_shown(item)
  server.notify("textDocument/didShowInlineEdit", { item = item })
end

---@param item infilld.InlineEdit
function M.report_dismissed(item)
  server.notify("infilld/didDismissInlineEdit", { item = item })
end

---@param item infilld.InlineEdit
function M.report_applied(item)
  local client, command = server.client(), item.command
  if client and command then
    local params = { command = command.command, arguments = command.arguments }
    client:request("workspace/executeCommand", params, function() end)
  end
end

return M
