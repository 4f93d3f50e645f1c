# Production and stock over a year, at least cost, with a few machines that may be rented.
set Products := 1..45;
set Months := 1..12;
set Machines := 1..14;
param demand{Products, Months} := floor(Uniform(10, 90));
param hours{Products, Machines} := if Uniform01() < 0.4 then Uniform(0.2, 2) else 0;
param cost{Products, Months} := Uniform(5, 20);
var make{Products, Months} >= 0;
var stock{Products, 0..12} >= 0;
var overtime{Machines, Months} >= 0;
var rent{Machines} binary;
minimize total: sum{p in Products, t in Months} (cost[p, t] * make[p, t] + 1.5 * stock[p, t])
  + sum{m in Machines} (9000 * rent[m] + sum{t in Months} 9 * overtime[m, t]);
s.t. start{p in Products}: stock[p, 0] = 0;
s.t. balance{p in Products, t in Months}: stock[p, t - 1] + make[p, t] = demand[p, t] + stock[p, t];
s.t. capacity{m in Machines, t in Months}:
  sum{p in Products} hours[p, m] * make[p, t] <= 850 + 300 * rent[m] + overtime[m, t];
end;
