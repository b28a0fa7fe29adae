--- Asks the server for suggestions at the caret. Only the newest request counts.
local documents = require("infilld.documents")
local server = require("infilld.server")
local suggestion = require("infilld.suggestion")

local M = {}

local Kind = vim.lsp.protocol.InlineCompletionTriggerKind

---@type { place: integer[], client: vim.lsp.Client, id?: integer }?
local newest

--- The buffer that the status's `last_request` is about.
---@type integer?
M.last_buf = nil

---@return integer[]
local function place()
  return {
    vim.api.nvim_get_current_buf(),
    vim.b.changedtick,
    unpack(vim.api.nvim_win_get_cursor(0)),
  }
end

--- Whether the newest request was about the text and the caret as they are now.
---@return boolean
function M.is_current()
  return newest ~= nil and vim.deep_equal(newest.place, place())
end

--- Keeps the newest request from being answered.
function M.cancel()
  if newest and newest.id then
    local pending = newest.client.requests[newest.id]
    if pending and not newest.client:is_stopped() then
      newest.client:cancel_request(newest.id)
    end
    newest.id = nil
  end
end

function M.forget()
  M.cancel()
  newest = nil
end

--- `receive` is not called if the user has moved on by then.
---@param by_hand boolean
---@param receive fun(suggestions: infilld.Suggestion[])
---@return boolean sent
function M.send(by_hand, receive)
  M.forget()
  local client, params = server.client(), documents.caret_params()
  if not (client and params) then
    return false
  end
  local request = { place = place(), client = client }
  newest, M.last_buf = request, vim.api.nvim_get_current_buf()

  ---@param err? lsp.ResponseError
  ---@param result? lsp.InlineCompletionItem[]|lsp.InlineCompletionList
  local function answered(err, result)
    if not (request.id and M.is_current()) then
      return
    end
    request.id = nil
    if err then
      vim.notify_once("infilld: " .. err.message, vim.log.levels.ERROR)
      return
    end
    local line = vim.api.nvim_get_current_line()
    receive(vim.tbl_map(function(item)
      return suggestion.from_item(item, line, params.position)
    end, result and result.items or result or {}))
  end

  local context = { triggerKind = by_hand and Kind.Invoked or Kind.Automatic }
  local question = vim.tbl_extend("error", params, { context = context })
  request.id = select(2, client:request("textDocument/inlineCompletion", question, answered))
  return request.id ~= nil
end

return M
