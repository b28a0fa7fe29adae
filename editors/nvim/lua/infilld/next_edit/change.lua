--- The server's edit in the terms of a buffer, and making it there.
local M = {}

--- Rows and byte columns count from 0, and the end is exclusive.
---@class infilld.Change
---@field row integer
---@field column integer
---@field end_row integer
---@field end_column integer
---@field lines string[] The new text.
---@field is_linewise boolean Whether `lines` replace the rows before `end_row`.
---@field first_line integer The first line that it touches, from 1.
---@field last_line integer

---@param buf integer
---@param position lsp.Position
---@return integer row, integer column
local function clamp(buf, position)
  local row = math.min(position.line, vim.api.nvim_buf_line_count(buf) - 1)
  local length = #vim.api.nvim_buf_get_lines(buf, row, row + 1, true)[1]
  return row, row < position.line and length or math.min(position.character, length)
end

--- New lines touch those on both sides.
---@param change infilld.Change
---@param line_count integer
---@return integer first, integer last
local function touched_lines(change, line_count)
  if not change.is_linewise then
    return change.row + 1, change.end_row + 1
  elseif change.row < change.end_row then
    return change.row + 1, change.end_row
  end
  return math.max(change.row, 1), math.min(change.row + 1, line_count)
end

---@param buf integer
---@param item infilld.InlineEdit
---@return infilld.Change
function M.from_item(buf, item)
  local from, to = item.range.start, item.range["end"]
  local count = vim.api.nvim_buf_line_count(buf)
  local lines = vim.split(item.text, "\n")
  -- The server's copy has an empty line after the last line break, and a buffer does not.
  local ends_a_line = to.line >= count or (to.character == 0 and lines[#lines] == "")
  local change = { lines = lines, is_linewise = from.character == 0 and ends_a_line }
  if change.is_linewise then
    change.row, change.column = math.min(from.line, count), 0
    change.end_row, change.end_column = math.min(to.line, count), 0
  else
    change.row, change.column = clamp(buf, from)
    change.end_row, change.end_column = clamp(buf, to)
  end
  if lines[#lines] == "" and (change.is_linewise or (to.line >= count and #lines > 1)) then
    table.remove(lines)
  end
  change.first_line, change.last_line = touched_lines(change, count)
  return change
end

--- Setting 'undolevels' is how a script starts a new undo step; see :help undo-close-block.
local function close_undo_block()
  vim.go.undolevels = vim.go.undolevels
end

--- Makes it in the current buffer, as an undo step of its own.
---@param change infilld.Change
---@return [integer, integer] cursor Where the new text ends.
function M.apply(change)
  local row, column, lines = change.row, change.column, change.lines
  close_undo_block()
  if change.is_linewise then
    vim.api.nvim_buf_set_lines(0, row, change.end_row, true, lines)
  else
    vim.api.nvim_buf_set_text(0, row, column, change.end_row, change.end_column, lines)
  end
  close_undo_block()
  if #lines == 0 then
    return { math.min(row + 1, vim.fn.line("$")), 0 }
  end
  return { row + #lines, #lines[#lines] + (#lines == 1 and column or 0) }
end

return M
