--- Virtual text knows no tab stops, so its tabs are drawn as spaces.
local M = {}

---@param text string
---@param column integer The screen column where it starts.
---@return string
function M.expand(text, column)
  return (
    text:gsub("([^\t]*)\t", function(run)
      column = column + vim.fn.strdisplaywidth(run)
      local width = vim.fn.strdisplaywidth("\t", column)
      column = column + width
      return run .. (" "):rep(width)
    end)
  )
end

return M
