--- Finds the member access and the call that the caret is in. Only strings: no buffers.
local M = {}

--- Generated code has longer lines, and is not worth a search on each key.
local MAX_LINE_BYTES = 1000
local NAME = "[%w_$\128-\255]"

---@class infilld.Place
---@field row integer
---@field lead string Its line, up to the member's name or to just after the opening parenthesis.
---@field subject? integer The column of the receiver or the callee, if that is a name.

---@param text string
---@return string rest, string name
local function without_last_name(text)
  local name = text:reverse():match("^" .. NAME .. "*"):reverse()
  return text:sub(1, #text - #name), name
end

---@param before string The caret's line, up to the caret.
---@param row integer
---@param filetype string
---@return infilld.Place?
function M.member(before, row, filetype)
  if #before > MAX_LINE_BYTES then
    return nil
  end
  local lead = without_last_name(before)
  local receiver = lead:match("^(.-)[?!]?%.$")
    or lead:match("^(.-)%??%->$")
    or lead:match("^(.*)::$")
    or (vim.startswith(filetype, "lua") and lead:match("^(.*):$"))
  if not receiver then
    return nil
  end
  local rest, name = without_last_name(receiver)
  local is_number = name:find("^%d") and not vim.endswith(rest, ".")
  -- As in `def area() ->`.
  local is_operator = receiver:find("%S%s+$") and not vim.endswith(lead, ".")
  if not (is_number or is_operator or vim.endswith(receiver, ".")) then
    return { row = row, lead = lead, subject = name ~= "" and #rest or nil }
  end
end

--- With spaces in place of its strings. One that is still open ends with the line.
---@param line string
---@return string
local function without_strings(line)
  local code, at = line:gsub("\\.", "  "), 1
  while true do
    local start, _, quote = code:find("([\"'])", at)
    if not start then
      return code
    end
    -- A lone `'` is an apostrophe or a lifetime.
    at = (code:find(quote, start + 1, true) or (quote == '"' and #code or start)) + 1
    code = code:sub(1, start - 1) .. (" "):rep(at - start) .. code:sub(at)
  end
end

--- The innermost call that is still open at the end of `lines`.
---@param lines string[]
---@param last_row integer
---@return infilld.Place?
function M.call(lines, last_row)
  local depth = 0
  for index = #lines, 1, -1 do
    local line = lines[index]
    if #line > MAX_LINE_BYTES then
      return nil
    end
    for from_end, bracket in without_strings(line):reverse():gmatch("()([()])") do
      local column = #line - from_end
      if bracket == ")" or depth > 0 then
        depth = depth + (bracket == ")" and 1 or -1)
      else
        local rest, name = without_last_name((line:sub(1, column):gsub(":?:?%b<>$", "")))
        if name ~= "" then
          local row = last_row - #lines + index
          return { row = row, lead = line:sub(1, column + 1), subject = #rest }
        end
      end
    end
  end
end

return M
