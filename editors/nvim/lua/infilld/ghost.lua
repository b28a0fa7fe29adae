--- Draws an edit as ghost text.
local tabs = require("infilld.tabs")

local M = {}

local namespace = vim.api.nvim_create_namespace("infilld")

---@type integer?
local drawn_in

--- The new text before each replaced character and after the last, by offset from the caret.
--- Nil if the replaced text does not reappear.
---@param text string
---@param replaced string
---@return table<integer, string>?
local function gaps_around(text, replaced)
  local gaps, offset = {}, #replaced
  for character in vim.iter(vim.fn.split(replaced, "\\zs")):rev() do
    local before, after = text:match("^(.*)" .. vim.pesc(character) .. "(.*)$")
    if not before then
      return nil
    end
    gaps[offset], text, offset = after, before, offset - #character
  end
  gaps[0] = text
  return gaps
end

function M.clear()
  if drawn_in and vim.api.nvim_buf_is_valid(drawn_in) then
    vim.api.nvim_buf_clear_namespace(drawn_in, namespace, 0, -1)
  end
  drawn_in = nil
end

---@param edit infilld.Edit
---@param label string Shown at the end of the caret's line.
function M.draw(edit, label)
  M.clear()
  drawn_in = vim.api.nvim_get_current_buf()
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  local screen_column = vim.fn.strdisplaywidth(vim.api.nvim_get_current_line():sub(1, column))

  ---@param offset integer
  ---@param options vim.api.keyset.set_extmark
  local function mark(offset, options)
    vim.api.nvim_buf_set_extmark(0, namespace, line - 1, column + offset, options)
  end

  local lines = vim.split(edit.text, "\n")
  local first = tabs.expand(table.remove(lines, 1), screen_column)
  local moves_tail = #lines > 0 and edit.tail ~= ""
  local gaps = not moves_tail and gaps_around(first, edit.replaced)
  if gaps then
    for offset, gap in pairs(gaps) do
      local chunks = { { gap, "InfilldSuggestion" } }
      mark(offset, { virt_text = chunks, virt_text_pos = "inline", hl_mode = "combine" })
    end
  else
    -- What follows the caret will not stay where it is, so it is covered.
    local kept = #lines == 0 and edit.tail or ""
    local covered = vim.fn.strdisplaywidth(edit.replaced .. edit.tail, screen_column)
    local padding = (" "):rep(covered - vim.fn.strdisplaywidth(first .. kept))
    local chunks = { { first, "InfilldSuggestion" }, { kept .. padding } }
    mark(0, { virt_text = chunks, virt_text_pos = "overlay" })
  end

  local below = {}
  for index, text in ipairs(lines) do
    local tail = index == #lines and edit.tail or ""
    below[index] = { { tabs.expand(text, 0), "InfilldSuggestion" }, { tail } }
  end
  mark(0, { virt_lines = below, virt_text = { { label, "InfilldCount" } }, hl_mode = "combine" })
end

return M
