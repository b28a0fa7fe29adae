-- Plugin managers install a repository's root, and the Neovim plugin is in editors/nvim.
local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h") .. "/editors/nvim"
vim.opt.runtimepath:prepend(plugin)
dofile(plugin .. "/plugin/infilld.lua")
