--- The edit on offer after a change, and what the user can do with it.
local change = require("infilld.next_edit.change")
local cursor = require("infilld.next_edit.cursor")
local documents = require("infilld.documents")
local insert = require("infilld.insert")
local keys = require("infilld.keys")
local priority = require("infilld.next_edit.priority")
local request = require("infilld.next_edit.request")
local view = require("infilld.next_edit.view")

local M = {}

local DEBOUNCE_MS = 150

---@class infilld.NextEdit
---@field item infilld.InlineEdit
---@field change infilld.Change
---@field buf integer The one to change.
---@field asked_in integer
---@field was_shown? boolean

---@type infilld.NextEdit?
local offer
local timer = assert(vim.uv.new_timer())

---@return boolean
function M.is_visible()
  return offer ~= nil
    and vim.list_contains({ offer.buf, offer.asked_in }, vim.api.nvim_get_current_buf())
    and documents.buffer_with(offer.item.textDocument) == offer.buf
    and priority.is_tab_free()
end

-- On entering Insert mode, completion plugins take whatever is mapped for the user's own mapping.
-- So Normal mode leaves Insert mode's keys alone, and its offer ends there.
local ACTIONS = { "accept", "dismiss" }
local NORMAL_CLAIM = { actions = { n = ACTIONS }, is_visible = M.is_visible }
local INSERT_CLAIM = { actions = { n = ACTIONS, i = ACTIONS }, is_visible = M.is_visible }

---@param edit infilld.NextEdit
---@return boolean
local function is_at_cursor(edit)
  return edit.buf == vim.api.nvim_get_current_buf() and cursor.is_on(edit.change)
end

--- What the key does, and the line on which to say so.
---@param edit infilld.NextEdit
---@return string, integer
local function hint_for(edit)
  local here, there = vim.fn.line("."), edit.change.first_line
  if is_at_cursor(edit) then
    return "apply", here
  elseif edit.buf ~= vim.api.nvim_get_current_buf() then
    local name = vim.fs.basename(vim.fn.bufname(edit.buf))
    return ("edit in %s:%d"):format(name == "" and "[No Name]" or name, there), here
  elseif cursor.can_see(edit.change) then
    return "jump", there
  end
  return ("edit in line %d"):format(there), here
end

--- Follows the cursor, the window, the mode and whatever else wants <Tab>.
function M.render()
  if not (offer and M.is_visible()) then
    view.clear()
    return keys.give_back(NORMAL_CLAIM, INSERT_CLAIM)
  end
  local buf, mode = vim.api.nvim_get_current_buf(), vim.fn.mode()
  local key, hint, line = keys.key(mode, "accept"), hint_for(offer)
  view.draw({
    buf = buf,
    change = offer.buf == buf and offer.change or nil,
    hint = ("%s: %s"):format(key or "infilld", hint),
    hint_line = line,
  })
  keys.borrow(mode == "i" and INSERT_CLAIM or NORMAL_CLAIM)
  if not offer.was_shown then
    offer.was_shown = true
    request.report_shown(offer.item)
  end
end

local function ask()
  timer:stop()
  local asked_in = vim.api.nvim_get_current_buf()
  request.send(function(item)
    local buf = documents.buffer_with(item.textDocument)
    if buf then
      offer = { item = item, change = change.from_item(buf, item), buf = buf, asked_in = asked_in }
      M.render()
    end
  end)
end

--- Leaves a request alone: the change behind it may be what started Insert mode.
function M.drop_offer()
  offer = nil
  view.clear()
end

function M.withdraw()
  timer:stop()
  request.cancel()
  M.drop_offer()
end

--- A change to any document outdates the offer, which may rest on several.
function M.follow_edit()
  M.withdraw()
  timer:start(DEBOUNCE_MS, 0, vim.schedule_wrap(ask))
end

--- Applies the edit if the cursor is on its lines, and else goes there.
function M.jump_or_apply()
  local edit = offer
  if not edit then
    return
  elseif is_at_cursor(edit) then
    -- The server hears of the change while it is made, so before the command.
    cursor.place(change.apply(edit.change))
    request.report_applied(edit.item)
    ask()
  else
    cursor.jump(edit.buf, edit.change)
  end
  M.render()
end

---@type table<infilld.Action, fun()> Only for an edit that is visible.
M.actions = {
  accept = function()
    if vim.fn.mode() == "i" then
      insert.finish_then("lua require('infilld.next_edit').jump_or_apply()")
    else
      M.jump_or_apply()
    end
  end,
  dismiss = function()
    request.report_dismissed(assert(offer).item)
    M.withdraw()
    M.render()
  end,
}

return M
