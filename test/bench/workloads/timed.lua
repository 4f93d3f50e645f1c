-- An expression compiler, a particle system, an LRU cache, edit distances and a CSV report.
math.randomseed(2)
local random = math.random

local function expression(depth)
  if depth == 0 or random(6) == 1 then return random(3) == 1 and "x" or tostring(random(99)) end
  local at = random(3)
  return "(" .. expression(depth - 1) .. ("+-*"):sub(at, at) .. expression(depth - 1) .. ")"
end

local function compile(next_token)
  local token = next_token()
  if token == "x" then return function(x) return x end end
  local number = tonumber(token)
  if number then return function() return number end end
  local left, operator, right = compile(next_token), next_token(), compile(next_token)
  next_token()
  if operator == "+" then return function(x) return left(x) + right(x) end end
  if operator == "-" then return function(x) return left(x) - right(x) end end
  return function(x) return left(x) * right(x) % 10007 end
end

local function expressions(count)
  local sum = 0
  for _ = 1, count do
    local text = expression(6):gsub("%p", " %0 ")
    local f = compile(text:gmatch("%S+"))
    for x = 1, 20 do sum = sum + f(x) end
  end
  return sum
end

local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({x = x, y = y}, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector:scaled(k) return vector(self.x * k, self.y * k) end
function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end

local function particles(count, steps)
  local all, spread = {}, 0
  for i = 1, count do all[i] = {at = vector(random(), random()), speed = vector(0, random())} end
  for _ = 1, steps do
    for _, p in ipairs(all) do
      p.speed = p.speed + p.at:scaled(-0.01 / (p.at:length() + 0.1))
      p.at = p.at + p.speed:scaled(0.1)
    end
  end
  for _, p in ipairs(all) do spread = spread + p.at:length() end
  return ("%.4f"):format(spread)
end

local function cache_hits(requests, capacity)
  local ring, index, used, hits = {}, {}, 0, 0
  ring.older, ring.newer = ring, ring
  local function unlink(node) node.older.newer, node.newer.older = node.newer, node.older end
  for _ = 1, requests do
    local key = "page/" .. random(random(6000))
    local node = index[key]
    if node then
      hits = hits + 1
      unlink(node)
    else
      node, used = {key = key}, used + 1
      index[key] = node
      if used > capacity then
        index[ring.newer.key] = nil
        unlink(ring.newer)
      end
    end
    node.older, node.newer = ring.older, ring
    ring.older.newer, ring.older = node, node
  end
  return hits
end

local function edit_distance(length)
  local a, b, above = {}, {}, {[0] = 0}
  for i = 1, length do a[i], b[i], above[i] = random(4), random(4), i end
  for i = 1, length do
    local row = {[0] = i}
    for j = 1, length do
      local cost = above[j - 1] + (a[i] == b[j] and 0 or 1)
      if above[j] + 1 < cost then cost = above[j] + 1 end
      if row[j - 1] + 1 < cost then cost = row[j - 1] + 1 end
      row[j] = cost
    end
    above = row
  end
  return above[length]
end

local function report(count)
  local rows = {}
  for i = 1, count do
    local name, amount = ("%d,n%x,%d"):format(i, random(4096), random(9999)):match(",(%w+),(%d+)")
    table.insert(rows, {id = i, name = name, amount = tonumber(amount)})
  end
  table.sort(rows, function(a, b)
    if a.name ~= b.name then return a.name < b.name end
    return a.id < b.id
  end)
  return rows[count // 2].amount
end

print(expressions(1200), particles(500, 200), cache_hits(200000, 1500), edit_distance(1200))
print(report(25000))
