--- The default keys. All but `trigger` are mapped only while a suggestion shows, so that at other
--- times they are exactly what the user or another plugin made them.
local M = {}

---@alias infilld.Action "accept"|"accept_word"|"accept_line"|"dismiss"|"next"|"previous"|"trigger"

---@type table<infilld.Action, string|false>
local DEFAULTS = {
  accept = "<Tab>",
  accept_word = "<M-Right>",
  accept_line = "<M-Down>",
  dismiss = "<C-]>",
  next = "<M-]>",
  previous = "<M-[>",
  trigger = "<M-\\>",
}
local BORROWED = "infilld: only while a suggestion shows"

local chosen = DEFAULTS

--- Each key's own mapping in the buffer, or false.
---@type { buf: integer, mappings: table<string, table|false> }?
local loan

---@param action infilld.Action
---@return string
function M.plug(action)
  return ("<Plug>(infilld-%s)"):format(action:gsub("_", "-"))
end

function M.map_trigger()
  local key = chosen.trigger
  if key and (key ~= DEFAULTS.trigger or vim.fn.maparg(key, "i") == "") then
    vim.keymap.set("i", key, M.plug("trigger"), { desc = "infilld: ask by hand" })
  end
end

---@param keys table<infilld.Action, string|false>|false
function M.choose(keys)
  vim.validate("keys", keys, function(value)
    return value == false or type(value) == "table"
  end, "a table or false")
  for action in pairs(keys or {}) do
    if not DEFAULTS[action] then
      error(("infilld: there is no action %s; see :help infilld-keys"):format(action), 0)
    end
  end
  if chosen.trigger and vim.fn.maparg(chosen.trigger, "i") == M.plug("trigger") then
    vim.keymap.del("i", chosen.trigger)
  end
  chosen = keys and vim.tbl_extend("force", DEFAULTS, keys) or {}
  M.map_trigger()
end

---@param key string
---@return boolean
local function is_borrowed(key)
  return vim.fn.maparg(key, "i", false, true).desc == BORROWED
end

function M.give_back()
  local ended = loan
  loan = nil
  if not (ended and vim.api.nvim_buf_is_loaded(ended.buf)) then
    return
  end
  vim.api.nvim_buf_call(ended.buf, function()
    for key, mapping in pairs(ended.mappings) do
      if is_borrowed(key) then
        vim.keymap.del("i", key, { buffer = true })
        if mapping then
          vim.fn.mapset(mapping)
        end
      end
    end
  end)
end

---@param key string
local function pass_on(key)
  -- A completion plugin may have mapped the key over ours, and be calling ours as its fallback.
  -- Sending the key to that mapping again would never end.
  local mode = is_borrowed(key) and "im" or "in"
  M.give_back()
  vim.api.nvim_feedkeys(vim.keycode(key), mode, false)
end

---@param is_visible fun(): boolean
function M.borrow(is_visible)
  local buf = vim.api.nvim_get_current_buf()
  if loan and loan.buf == buf then
    return
  end
  M.give_back()
  loan = { buf = buf, mappings = {} }
  for action, key in pairs(chosen) do
    if key and action ~= "trigger" then
      local mapping = vim.fn.maparg(key, "i", false, true)
      loan.mappings[key] = mapping.buffer == 1 and mapping
      vim.keymap.set("i", key, function()
        -- Keys that come in a burst can outdate the suggestion before any event says so.
        if is_visible() then
          vim.api.nvim_feedkeys(vim.keycode(M.plug(action)), "im", false)
        else
          pass_on(key)
        end
      end, { buffer = true, desc = BORROWED })
    end
  end
end

return M
