-- Prints what Lua makes of errors, coroutines, numbers, strings and files. It leans on the
-- non-local exits, which are the part that the port supplies.
print("pcall", pcall(error, "plain"))
print("error value", select(2, pcall(error, { code = 7 })).code)
print("runtime error", pcall(function() return {} + 1 end))
print("syntax error", load("return +", "=chunk"))
print("xpcall", xpcall(error, function(message) return message .. "!" end, "handled"))
print("nested", pcall(function()
  local _, inner = pcall(error, "inner", 0)
  error(inner .. " then outer", 0)
end))
print("through sort", pcall(table.sort, { 3, 2, 1 }, function() error("compare", 0) end))
print("through gsub", pcall(string.gsub, "abc", ".", function(c) error(c, 0) end))

-- A leak of C stack, however small, would overflow it.
local caught = 0
for i = 1, 20000 do
  caught = caught + select(2, pcall(string.gsub, "x", ".", function() error(i) end))
end
print("many errors", caught)

local function recurse_in_lua() return 1 + recurse_in_lua() end
local function recurse_in_c() string.gsub("x", ".", recurse_in_c) end
print("C stack", pcall(recurse_in_c))
print("parser depth", load("return " .. ("("):rep(1000), "=chunk"))
print("Lua stack", (pcall(recurse_in_lua)))

do
  local closed = {}
  pcall(function()
    local _ <close> = setmetatable({}, { __close = function(_, e) closed[1] = e end })
    error("leaving", 0)
  end)
  print("to be closed", closed[1])
end

local squares = coroutine.wrap(function()
  for i = 1, 3 do pcall(coroutine.yield, i * i) end
  error("finished", 0)
end)
print("yield across pcall", squares(), squares(), squares(), pcall(squares))

local function permutations(items, n)
  if n <= 1 then return coroutine.yield(table.concat(items)) end
  for i = 1, n do
    items[n], items[i] = items[i], items[n]
    permutations(items, n - 1)
    items[n], items[i] = items[i], items[n]
  end
end
local all = {}
for word in coroutine.wrap(function() permutations({ "a", "b", "c", "d", "e", "f" }, 6) end) do
  all[#all + 1] = word
end
table.sort(all)
print("permutations", #all, all[1], all[360], all[#all])

local finalised = 0
for _ = 1, 100 do setmetatable({}, { __gc = function() finalised = finalised + 1 end }) end
collectgarbage()
print("finalisers", finalised)

print("numbers", math.maxinteger + 1, 7 // 2, -7 % 3, 2 ^ 53, ("%.12f"):format(math.exp(1)))
print("strings", ("héllo"):upper(), utf8.len("héllo"), string.unpack("<i3", "\255\255\127"))
print("date", os.date("!%Y-%m-%d %H:%M:%S", 1700000000))

local name = os.tmpname()
assert(io.open(name, "w")):write("return 6 * 7\n", "-- second line\n"):close()
assert(os.rename(name, name .. ".lua"))
print("files", dofile(name .. ".lua"), io.open(name) == nil, os.remove(name .. ".lua"))
local scratch = io.tmpfile():write("0123456789")
print("tmpfile", scratch:seek("set", 4), scratch:read(3), scratch:seek("end"))
