--- Tells infilld what the buffer's own language servers know: the members and the signature at
--- the caret. Each place is asked about once, and nothing waits for the answer.
local Inquiry = require("infilld.language_server.inquiry")
local documents = require("infilld.documents")
local members = require("infilld.language_server.members")
local pause = require("infilld.pause")
local places = require("infilld.language_server.places")
local server = require("infilld.server")

local M = {}

--- How far above the caret a call may have begun.
local CALL_LINES = 20
local COMPLETION, SIGNATURE_HELP = "textDocument/completion", "textDocument/signatureHelp"
--- Pyright, gopls and rust-analyzer call every list incomplete, to be asked again on each key. Of a
--- type that they know, they give every member.
local ALWAYS_INCOMPLETE = { python = true, go = true, rust = true }

--- By the method of their first request.
---@type table<string, infilld.Inquiry?>
local inquiries = {}

---@param inquiry infilld.Inquiry
---@param client vim.lsp.Client
---@param receive fun(uris: string[])
local function locate_type(inquiry, client, receive)
  inquiry:locate(client, "textDocument/typeDefinition", function(uris)
    if #uris > 0 then
      return receive(uris)
    end
    inquiry:locate(client, "textDocument/definition", function(others)
      -- A variable of this file may have its type from any other, even an excluded one.
      receive(vim.list_contains(others, vim.uri_from_bufnr(inquiry.buf)) and {} or others)
    end)
  end)
end

--- Each server's answer adds to those before it, so that a slow one holds up no other.
---@param inquiry infilld.Inquiry
---@param clients vim.lsp.Client[]
local function find_members(inquiry, clients)
  local all_items, all_uris, is_incomplete, is_located = {}, {}, false, true
  for _, client in ipairs(clients) do
    inquiry:ask(client, COMPLETION, #inquiry.place.lead, function(result)
      local items = result and result.items or result
      if type(items) ~= "table" or #members.among(items) == 0 then
        return
      end
      locate_type(inquiry, client, function(uris)
        local found, is_cut = members.among(vim.list_extend(all_items, items))
        local is_whole = result.isIncomplete ~= true
          or (ALWAYS_INCOMPLETE[vim.bo[inquiry.buf].filetype] and #uris > 0)
        is_incomplete = is_incomplete or is_cut or not is_whole
        is_located = is_located and #uris > 0
        inquiry:report("infilld/didFindMembers", {
          members = found,
          isIncomplete = is_incomplete,
          definedIn = is_located and vim.list.unique(vim.list_extend(all_uris, uris)) or {},
        })
      end)
    end)
  end
end

---@param inquiry infilld.Inquiry
---@param clients vim.lsp.Client[]
local function find_signature(inquiry, clients)
  for _, client in ipairs(clients) do
    inquiry:ask(client, SIGNATURE_HELP, #inquiry.place.lead, function(help)
      local signatures = help and type(help.signatures) == "table" and help.signatures or {}
      local active = help and signatures[(tonumber(help.activeSignature) or 0) + 1] or signatures[1]
      if active then
        inquiry:locate(client, "textDocument/definition", function(uris)
          local label = members.on_one_line(active.label)
          inquiry:report("infilld/didFindSignature", { label = label, definedIn = uris })
        end)
      end
    end)
  end
end

---@param method string
---@param place? infilld.Place
---@param find fun(inquiry: infilld.Inquiry, clients: vim.lsp.Client[])
local function follow(method, place, find)
  local buf, last = vim.api.nvim_get_current_buf(), inquiries[method]
  if last and last.buf == buf and vim.deep_equal(last.place, place) then
    return
  elseif last then
    last:cancel()
    inquiries[method] = nil
  end
  local clients = vim.lsp.get_clients({ bufnr = buf, method = method })
  if place and #clients > 0 then
    inquiries[method] = Inquiry.new(buf, place)
    find(inquiries[method], clients)
  end
end

--- For a new infilld, which has heard none of it.
function M.forget()
  vim.tbl_map(Inquiry.cancel, inquiries)
  inquiries = {}
end

--- Follows the text, the caret and the mode.
function M.update()
  local is_wanted = vim.fn.mode() == "i"
    and next(vim.lsp.get_clients({ bufnr = 0 }))
    and server.client()
    and documents.is_text(0)
    and not pause.applies_to(vim.bo.filetype)
  if not is_wanted then
    return M.forget()
  end
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  local row = line - 1
  local lines = vim.api.nvim_buf_get_text(0, math.max(row - CALL_LINES, 0), 0, row, column, {})
  follow(COMPLETION, places.member(lines[#lines], row, vim.bo.filetype), find_members)
  follow(SIGNATURE_HELP, places.call(lines, row), find_signature)
end

return M
