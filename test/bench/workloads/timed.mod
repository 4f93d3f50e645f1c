# Which depots to open, and from which to serve each town.
set Depots := 1..24;
set Towns := 1..90;
param x{1..114} := Uniform(0, 100);
param y{1..114} := Uniform(0, 100);
param need{Towns} := floor(Uniform(5, 35));
param room{Depots} := floor(Uniform(150, 400));
param rent{d in Depots} := 400 + 2 * room[d] + Uniform(0, 200);
var open{Depots} binary;
var share{Depots, Towns} >= 0;
minimize total: sum{d in Depots} (rent[d] * open[d] + sum{t in Towns}
  0.3 * need[t] * sqrt((x[d] - x[24 + t]) ^ 2 + (y[d] - y[24 + t]) ^ 2) * share[d, t]);
s.t. served{t in Towns}: sum{d in Depots} share[d, t] = 1;
s.t. fits{d in Depots}: sum{t in Towns} need[t] * share[d, t] <= room[d] * open[d];
s.t. opened{d in Depots, t in Towns}: share[d, t] <= open[d];
end;
