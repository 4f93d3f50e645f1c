-- Text statistics, shortest paths, a queue simulation, trees and matrices.
math.randomseed(1)
local random = math.random

local function word_frequencies(count)
  local words = {}
  for i = 1, count do
    words[i] = string.char(96 + random(26), 96 + random(6)) .. ("ab"):rep(random(0, 2))
  end
  local seen, order = {}, {}
  for word in table.concat(words, " "):gsub("aba", "e"):gmatch("%a+") do
    seen[word] = (seen[word] or 0) + 1
  end
  for word in pairs(seen) do order[#order + 1] = word end
  table.sort(order, function(a, b) return seen[a] > seen[b] or seen[a] == seen[b] and a < b end)
  return ("%d %s %d"):format(#order, order[1]:upper(), seen[order[1]])
end

local Heap = {}
Heap.__index = Heap
function Heap:push(item)
  local at = #self + 1
  while at > 1 and self[at // 2].cost > item.cost do self[at], at = self[at // 2], at // 2 end
  self[at] = item
end
function Heap:pop()
  local top, last, at = self[1], table.remove(self), 1
  if #self == 0 then return top end
  while at * 2 <= #self do
    local child = at * 2
    if child < #self and self[child + 1].cost < self[child].cost then child = child + 1 end
    if self[child].cost >= last.cost then break end
    self[at], at = self[child], child
  end
  self[at] = last
  return top
end

local function shortest_paths(nodes)
  local best, heap, total = {}, setmetatable({}, Heap), 0
  heap:push({node = 1, cost = 0})
  while #heap > 0 do
    local item = heap:pop()
    if not best[item.node] then
      best[item.node], total = item.cost, total + item.cost
      for _ = 1, 4 do heap:push({node = random(nodes), cost = item.cost + random(20)}) end
    end
  end
  return total
end

local function queue(customers)
  local arrivals = coroutine.wrap(function()
    for _ = 1, customers do coroutine.yield(random() * 2, random() * 1.8) end
  end)
  local now, free, waited = 0, 0, 0
  for gap, service in arrivals do
    now = now + gap
    waited, free = waited + math.max(free - now, 0), math.max(free, now) + service
  end
  return ("%.3f"):format(waited / customers)
end

local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end
local function size(node)
  local count = 1
  for _, child in ipairs(node) do count = count + size(child) end
  return count
end

local function matrix_trace(n)
  local m, hash = {}, 0
  for i = 1, n do
    m[i] = {}
    for j = 1, n do m[i][j] = random() - 0.5 end
  end
  for i = 1, n do
    for j = 1, n do
      local sum = 0.0
      for k = 1, n do sum = sum + m[i][k] * m[k][j] end
      hash = (hash * 31 ~ math.floor(sum * 1000)) % 1000003 & 0xfffff
    end
  end
  return tostring(hash)
end

print(word_frequencies(120000), shortest_paths(12000), queue(150000), size(tree(16)))
print(matrix_trace(130))
