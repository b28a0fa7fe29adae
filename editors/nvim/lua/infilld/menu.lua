--- Whether an entry of a completion menu is selected: Neovim's own, nvim-cmp's or blink.cmp's.
local M = {}

---@return boolean
local function in_built_in_menu()
  return vim.fn.pumvisible() == 1 and vim.fn.complete_info({ "selected" }).selected >= 0
end

-- The plugins are looked up, not required, since that would load a lazy one.

---@return boolean
local function in_nvim_cmp()
  -- Its public functions block for up to a second, until it has filtered its entries.
  local view = vim.tbl_get(package.loaded, "cmp", "core", "view")
  return view ~= nil and view:visible() and view:get_selected_entry() ~= nil
end

---@return boolean
local function in_blink_cmp()
  local blink = package.loaded["blink.cmp"]
  return type(blink) == "table" and blink.is_visible() and blink.get_selected_item() ~= nil
end

---@return boolean
function M.has_selection()
  return in_built_in_menu() or in_nvim_cmp() or in_blink_cmp() or false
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
