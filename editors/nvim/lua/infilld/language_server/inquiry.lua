--- The requests about one place, to the buffer's own language servers.
local documents = require("infilld.documents")
local server = require("infilld.server")

---@class infilld.Inquiry
---@field buf integer
---@field place infilld.Place
---@field private pending { client: vim.lsp.Client, id?: integer }[]
---@field private is_cancelled? boolean
local Inquiry = {}
Inquiry.__index = Inquiry

---@param buf integer
---@param place infilld.Place
---@return infilld.Inquiry
function Inquiry.new(buf, place)
  return setmetatable({ buf = buf, place = place, pending = {} }, Inquiry)
end

function Inquiry:cancel()
  self.is_cancelled = true
  for _, request in ipairs(self.pending) do
    if request.client.requests[request.id] and not request.client:is_stopped() then
      request.client:cancel_request(request.id)
    end
  end
end

--- The text is looked at, since no event comes between keys that are typed ahead.
---@private
---@return boolean
function Inquiry:is_wanted()
  if self.is_cancelled or not vim.api.nvim_buf_is_loaded(self.buf) then
    return false
  end
  local line = vim.api.nvim_buf_get_lines(self.buf, self.place.row, self.place.row + 1, false)[1]
  return vim.startswith(line or "", self.place.lead)
end

--- `receive` gets nil for a failure, and is not called once the place has gone.
---@param client vim.lsp.Client
---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@param column integer
---@param receive fun(result: any)
function Inquiry:ask(client, method, column, receive)
  if not client:supports_method(method, self.buf) then
    return receive(nil)
  end
  local character = vim.str_utfindex(self.place.lead, client.offset_encoding, column, false)
  local params = {
    textDocument = { uri = vim.uri_from_bufnr(self.buf) },
    position = { line = self.place.row, character = character },
  }
  local _, id = client:request(method, params, function(_, result)
    if self:is_wanted() then
      receive(type(result) == "table" and result or nil)
    end
  end, self.buf)
  table.insert(self.pending, { client = client, id = id })
end

--- Asks for the files in which the receiver or the callee has a definition of some kind.
---@param client vim.lsp.Client
---@param method "textDocument/definition"|"textDocument/typeDefinition"
---@param receive fun(uris: string[])
function Inquiry:locate(client, method, receive)
  if not self.place.subject then
    return receive({})
  end
  self:ask(client, method, self.place.subject, function(result)
    local locations = result and result.uri and { result } or result or {}
    receive(vim.list.unique(vim.tbl_map(function(location)
      return location.uri or location.targetUri
    end, locations)))
  end)
end

--- Passes a finding on to infilld.
---@param method string
---@param finding table
function Inquiry:report(method, finding)
  local uri = documents.sync(self.buf)
  if uri then
    local position = { line = self.place.row, character = #self.place.lead }
    local place = { textDocument = { uri = uri }, position = position }
    server.notify(method, vim.tbl_extend("error", place, finding))
  end
end

return Inquiry
