--- Where the user has paused suggestions.
local server = require("infilld.server")

local M = {}

local everywhere = false
---@type table<string, true>
local languages = {}

function M.tell_server()
  server.notify("infilld/didChangePause", { all = everywhere, languages = vim.tbl_keys(languages) })
end

---@param language? string Nil asks only about the pause everywhere.
---@return boolean
function M.applies_to(language)
  return everywhere or languages[language] ~= nil
end

---@return string[]
function M.places()
  return everywhere and { "everywhere" }
    or vim.tbl_map(function(language)
      return "for " .. language
    end, vim.tbl_keys(languages))
end

---@param language? string
---@param is_paused boolean
function M.set(language, is_paused)
  if language then
    languages[language] = is_paused or nil
  else
    everywhere = is_paused
    languages = is_paused and languages or {}
  end
  M.tell_server()
end

---@param language? string
function M.toggle(language)
  if language then
    M.set(language, not languages[language])
  else
    everywhere = not everywhere
    M.tell_server()
  end
end

return M
