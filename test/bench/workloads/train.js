// Word counts, a search tree, a sieve, an event queue and JSON.
var seed = 1;
function random(n) { seed = seed * 16807 % 2147483647; return seed % n; }

function wordCounts(count) {
  var words = [], seen = {};
  while (words.length < count) words.push(String.fromCharCode(97 + random(26)) + random(40));
  words.join(' ').replace(/a(\d)/g, 'z$1').split(' ').forEach(function (word) {
    seen[word] = (seen[word] || 0) + word.charCodeAt(0);
  });
  return Object.keys(seen).sort(function (a, b) { return seen[b] - seen[a]; }).length;
}

function Node(key) { this.key = key; this.left = this.right = null; }
Node.prototype.insert = function (key) {
  var side = key < this.key ? 'left' : 'right';
  if (this[side] === null) this[side] = new Node(key); else this[side].insert(key);
};
Node.prototype.height = function () {
  return 1 + Math.max(this.left ? this.left.height() : 0, this.right ? this.right.height() : 0);
};
function treeHeight(count) {
  var root = new Node(50000);
  for (var i = 0; i < count; i++) root.insert(random(100000));
  return root.height();
}

function primeHash(limit) {
  var composite = [], hash = 0, i;
  for (i = 0; i <= limit; i++) composite[i] = false;
  for (i = 2; i <= limit; i++) {
    if (composite[i]) continue;
    hash = (hash << 5 ^ hash >>> 3 ^ i) & 0xffffff;
    for (var j = i * 2; j <= limit; j += i) composite[j] = true;
  }
  return hash;
}

function events(count) {
  var total = 0, pending = [];
  function later(amount) { return function () { total += Math.sqrt(amount) / 2; }; }
  for (var i = 0; i < count; i++) {
    pending.push(later(i));
    while (pending.length > random(8)) pending.pop()();
  }
  return total.toFixed(2);
}

function roundTrip(count) {
  var length = 0;
  for (var i = 0; i < count; i++) {
    var copy = JSON.parse(JSON.stringify({id: i, tags: ['a' + i, 'b'], ok: i % 2 === 0}));
    for (var key in copy) length += key.substring(1).length;
  }
  return length;
}

[wordCounts(12000), treeHeight(6000), primeHash(120000), events(15000), roundTrip(3000)].join();
