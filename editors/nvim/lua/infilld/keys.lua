--- The default keys. All but `trigger` are mapped only while a suggestion or a next edit shows, so
--- that at other times they are exactly what the user or another plugin made them.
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

--- The keys that something on screen needs.
---@class infilld.Claim
---@field actions table<"i"|"n", infilld.Action[]> By mode.
---@field is_visible fun(): boolean

--- `own` is the mapping that the key had in the buffer.
---@alias infilld.BorrowedKey { mode: string, key: string, own: table|false }

---@type { buf: integer, claim: infilld.Claim, keys: infilld.BorrowedKey[] }?
local loan

---@param mode string
---@param action infilld.Action
---@return string|false|nil
function M.key(mode, action)
  -- In Normal mode, CTRL-] goes to a definition.
  local is_escape = mode == "n" and action == "dismiss"
  return chosen[action] and is_escape and "<Esc>" or chosen[action]
end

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

---@param mode string
---@param key string
---@return boolean
local function is_borrowed(mode, key)
  return vim.fn.maparg(key, mode, false, true).desc == BORROWED
end

local function end_loan()
  local ended = loan
  loan = nil
  if not (ended and vim.api.nvim_buf_is_loaded(ended.buf)) then
    return
  end
  vim.api.nvim_buf_call(ended.buf, function()
    for _, borrowed in ipairs(ended.keys) do
      if is_borrowed(borrowed.mode, borrowed.key) then
        vim.keymap.del(borrowed.mode, borrowed.key, { buffer = true })
        if borrowed.own then
          vim.fn.mapset(borrowed.own)
        end
      end
    end
  end)
end

---@param mode string
---@param key string
local function pass_on(mode, key)
  -- A completion plugin may have mapped the key over ours, and be calling ours as its fallback.
  -- Sending the key to that mapping again would never end.
  local flags = is_borrowed(mode, key) and "im" or "in"
  end_loan()
  vim.api.nvim_feedkeys(vim.keycode(key), flags, false)
end

---@param mode string
---@param key string
---@param action infilld.Action
---@param claim infilld.Claim
---@return infilld.BorrowedKey
local function borrow_key(mode, key, action, claim)
  local own = vim.fn.maparg(key, mode, false, true)
  vim.keymap.set(mode, key, function()
    -- Keys that come in a burst can outdate the suggestion before any event says so.
    local is_ours = claim.is_visible()
    -- Many map <Esc> to clear other things too, such as the search highlight.
    if not is_ours or (mode == "n" and key == "<Esc>") then
      pass_on(mode, key)
    end
    if is_ours then
      vim.api.nvim_feedkeys(vim.keycode(M.plug(action)), "im", false)
    end
  end, { buffer = true, desc = BORROWED })
  return { mode = mode, key = key, own = own.buffer == 1 and own }
end

--- Maps the claim's keys in the current buffer, in place of any other claim's.
---@param claim infilld.Claim
function M.borrow(claim)
  local buf = vim.api.nvim_get_current_buf()
  if loan and loan.buf == buf and loan.claim == claim then
    return
  end
  end_loan()
  loan = { buf = buf, claim = claim, keys = {} }
  for mode, actions in pairs(claim.actions) do
    for _, action in ipairs(actions) do
      local key = M.key(mode, action)
      if key then
        table.insert(loan.keys, borrow_key(mode, key, action, claim))
      end
    end
  end
end

--- Gives the keys back, if one of these claims has them.
---@param ... infilld.Claim
function M.give_back(...)
  if loan and vim.list_contains({ ... }, loan.claim) then
    end_loan()
  end
end

return M
