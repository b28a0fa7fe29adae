--- Picks the real members from a language server's completion items.
local M = {}

local MAX_MEMBERS = 1000
local MAX_DETAIL_LENGTH = 200

local Kind = vim.lsp.protocol.CompletionItemKind
local NO_MEMBERS = { Kind.Text, Kind.Keyword, Kind.Snippet, Kind.Operator, Kind.File, Kind.Folder }

---@class infilld.Member
---@field name string
---@field detail? string

--- Empty for JSON's null.
---@param text any
---@return string
function M.on_one_line(text)
  return type(text) == "string" and vim.trim((text:gsub("%s+", " "))) or ""
end

--- Some servers give a whole signature, and others the parameters apart from the type.
---@param item lsp.CompletionItem
---@param after_name string The rest of its label.
---@return string?
local function detail_of(item, after_name)
  local beside = type(item.labelDetails) == "table" and item.labelDetails or {}
  local detail = M.on_one_line(item.detail)
  detail = detail ~= "" and detail or M.on_one_line(beside.description)
  local parameters = M.on_one_line(after_name .. M.on_one_line(beside.detail)):match("^[(<].*")
  if parameters and not detail:find("(", 1, true) then
    detail = detail ~= "" and ("%s -> %s"):format(parameters, detail) or parameters
  end
  return detail ~= "" and vim.fn.strcharpart(detail, 0, MAX_DETAIL_LENGTH) or nil
end

---@param item lsp.CompletionItem
---@return infilld.Member?
local function member_of(item)
  local label = M.on_one_line(item.label):gsub("^•", "")
  local name, rest = label:match("^(#?[%w_$\128-\255]+)(.*)")
  -- Not a path such as `a.b` or `A::b`, and no key such as `a-b` that needs quotes.
  local is_bare = name and (rest:find("^[?!]?$") or rest:find("^ ?[(<]") or rest:find("^ ?: "))
  if is_bare and not vim.list_contains(NO_MEMBERS, item.kind) then
    return { name = name, detail = detail_of(item, rest) }
  end
end

--- Each name once.
---@param items lsp.CompletionItem[]
---@return infilld.Member[] members, boolean is_cut
function M.among(items)
  local members, seen = {}, {}
  for _, item in ipairs(items) do
    local member = member_of(item)
    if member and not seen[member.name] then
      if #members == MAX_MEMBERS then
        return members, true
      end
      seen[member.name] = true
      table.insert(members, member)
    end
  end
  return members, false
end

return M
