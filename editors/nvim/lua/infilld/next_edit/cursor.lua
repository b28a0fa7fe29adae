--- Takes the cursor to an edit, and knows whether it is still there.
local M = {}

---@type table?
local placed

---@return table
local function state()
  local buf, cursor = vim.api.nvim_get_current_buf(), vim.api.nvim_win_get_cursor(0)
  return { buf, vim.b.changedtick, cursor, vim.fn.mode() }
end

---@param cursor [integer, integer]
function M.place(cursor)
  vim.api.nvim_win_set_cursor(0, cursor)
  placed = state()
end

--- Whether the user has neither typed nor moved since `place`. They are then going from edit to
--- edit, and do not mean to indent or to complete wherever that happens to take them.
---@return boolean
function M.is_as_placed()
  return vim.deep_equal(placed, state())
end

--- Whether the change's lines are in the window, and not folded away.
---@param change infilld.Change In the current buffer.
---@return boolean
function M.can_see(change)
  return change.first_line >= vim.fn.line("w0")
    and change.last_line <= vim.fn.line("w$")
    and vim.fn.foldclosed(change.first_line) == -1
end

---@param change infilld.Change In the current buffer.
---@return boolean
function M.is_on(change)
  local line = vim.fn.line(".")
  return change.first_line <= line and line <= change.last_line and vim.fn.foldclosed(line) == -1
end

---@param buf integer
local function enter(buf)
  local window = vim.fn.bufwinid(buf)
  if window ~= -1 then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd((vim.wo.winfixbuf and "sbuffer %d" or "hide buffer %d"):format(buf))
  end
end

--- CTRL-O leads back.
---@param buf integer
---@param change infilld.Change
function M.jump(buf, change)
  local jumps = ""
  if buf ~= vim.api.nvim_get_current_buf() then
    enter(buf)
    jumps = "keepjumps "
  end
  local scroll = M.can_see(change) and "" or "zz"
  vim.cmd(("%snormal! %dGzv%s"):format(jumps, change.first_line, scroll))
  M.place({ change.first_line, change.column })
end

return M
