// A maze search, templates, a stack machine, bouncing balls and an order report.
var state = 2;
function random(n) { state = state * 48271 % 2147483647; return state % n; }

function maze(side) {
  var steps = [], queue = [{x: side >> 1, y: side >> 1, depth: 0}], moves = [0, 1, 0, -1, 0];
  for (var i = 0; i < side * side; i++) steps.push(random(10) < 2 ? -1 : 0);
  for (var head = 0; head < queue.length; head++) {
    var cell = queue[head];
    for (var m = 0; m < 4; m++) {
      var x = cell.x + moves[m], y = cell.y + moves[m + 1];
      if (x < 0 || y < 0 || x >= side || y >= side || steps[y * side + x] !== 0) continue;
      steps[y * side + x] = cell.depth + 1;
      queue.push({x: x, y: y, depth: cell.depth + 1});
    }
  }
  return queue.length;
}

function templates(count) {
  var hash = 0;
  function render(fields) {
    return '<li id="{id}">{name} has {items} items</li>'.replace(/\{(\w+)\}/g, function (_, key) {
      return fields[key];
    });
  }
  for (var i = 0; i < count; i++) {
    var html = render({id: i, name: 'user' + random(500), items: random(30)}).toUpperCase();
    for (var j = html.indexOf('>'); j < html.length; j += 3) hash = hash * 33 + html.charCodeAt(j) | 0;
  }
  return hash;
}

function stackMachine(length, runs) {
  var code = [], stack = [1];
  while (code.length < length) code.push(random(5));
  while (runs--) {
    for (var pc = 0; pc < length; pc++) {
      switch (stack.length < 2 ? 0 : code[pc]) {
      case 0: stack.push(pc); break;
      case 1: stack.push(stack.pop() + stack.pop() & 0xffff); break;
      case 2: stack.push(stack.pop() ^ stack.pop()); break;
      default: stack[stack.length - 1] = stack[stack.length - 1] * 3 % 1009;
      }
    }
  }
  return stack[0];
}

function Ball() { this.height = 1 + random(100); this.speed = 0; }
Ball.prototype.step = function (dt) {
  this.speed -= 9.8 * dt;
  this.height += this.speed * dt;
  if (this.height < 0) { this.height = Math.abs(this.height); this.speed *= -0.9; }
};
function bounce(count, steps) {
  var balls = [];
  while (balls.length < count) balls.push(new Ball());
  while (steps--) for (var i = 0; i < count; i++) balls[i].step(0.05);
  return balls.reduce(function (sum, ball) { return sum + ball.height; }, 0).toFixed(3);
}

function orders(count) {
  var all = [], byRegion = {};
  for (var i = 0; i < count; i++) all.push({id: i, region: 'r' + random(60), sum: random(5000)});
  JSON.parse(JSON.stringify(all)).filter(function (order) { return order.sum > 500; })
    .sort(function (a, b) { return a.sum - b.sum || a.id - b.id; })
    .forEach(function (o) { (byRegion[o.region] = byRegion[o.region] || []).push(o.id); });
  return Object.keys(byRegion).sort().map(function (key) { return byRegion[key][0]; }).join('');
}

[maze(200), templates(5000), stackMachine(500, 250), bounce(300, 500), orders(6000)].join();
