--- The state of the completion menu: Neovim's own, nvim-cmp's or blink.cmp's.
local M = {}

-- Each gives whether it is open, and then whether an entry is selected. The plugins are looked up,
-- not required, since that would load a lazy one.

---@return boolean, boolean
local function built_in_menu()
  local is_open = vim.fn.pumvisible() == 1
  return is_open, is_open and vim.fn.complete_info({ "selected" }).selected >= 0
end

---@return boolean, boolean
local function nvim_cmp()
  -- Its public functions block for up to a second, until it has filtered its entries.
  local view = vim.tbl_get(package.loaded, "cmp", "core", "view")
  local is_open = view ~= nil and view:visible()
  return is_open, is_open and view:get_selected_entry() ~= nil
end

---@return boolean, boolean
local function blink_cmp()
  local blink = package.loaded["blink.cmp"]
  local is_open = type(blink) == "table" and blink.is_visible()
  return is_open, is_open and blink.get_selected_item() ~= nil
end

local MENUS = { built_in_menu, nvim_cmp, blink_cmp }

---@return boolean
function M.is_open()
  return vim.iter(MENUS):any(function(state)
    return (state())
  end)
end

---@return boolean
function M.has_selection()
  return vim.iter(MENUS):any(function(state)
    return select(2, state())
  end)
end

local had_selection = false

--- Whether `has_selection` has changed since the last call.
---@return boolean
function M.selection_changed()
  local before = had_selection
  had_selection = vim.fn.mode() == "i" and M.has_selection()
  return had_selection ~= before
end

return M
