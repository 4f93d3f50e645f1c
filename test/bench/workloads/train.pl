# An administrator's scripts: a source indexer, a log summary, an inventory of objects, binary
# records and some arithmetic. The argument is Perl's source tree, whose files serve as data.
BEGIN { push @INC, map "$ARGV[0]/$_", qw(dist/Exporter/lib dist/Carp/lib dist/constant/lib
                                         cpan/Text-ParseWords/lib) }
use strict;
use warnings;
use Text::ParseWords;

my $state = 1;
sub below { $state = ($state * 1103515245 + 12345) % 2147483648; ($state >> 8) % $_[0] }
sub report { my $name = shift; printf "%s %d\n", $name, unpack '%32N*', join ',', @_ }

my (%uses, %defined, @comments);
for my $name (qw(op.c toke.c hv.c)) {
    open my $file, '<', "$ARGV[0]/$name" or die "$name: $!";
    while (my $line = <$file>) {
        chomp $line;
        $defined{$1} = "$name:$." if $line =~ /^(?:Perl|S)_(\w+)\(/;
        push @comments, $1 if $line =~ m{/\*\s*(.*?)\s*\*/};
        next if $line =~ /^\s*(?:#|$)/;
        $line =~ s/"(?:[^"\\]|\\.)*"/""/g;
        $uses{lc $_}++ for $line =~ /\b([A-Za-z_]\w{2,})\b/g;
    }
}
my @words = sort { $uses{$b} <=> $uses{$a} or $a cmp $b } keys %uses;
report 'index', @words, map "$_=$defined{$_}", sort keys %defined;
report 'comments', ucfirst(join '. ', grep { length($_) < 60 } @comments) =~ s/(.{1,70})(?:\s+|$)/  $1\n/gr;

my %hosts;
for my $n (1 .. 4000) {
    my $line = sprintf '%s.example %02d:%02d "%s %s" %d', $words[below(60)], below(24), below(60),
        $words[below(900)], $words[below(900)], below(70000);
    my ($host, $time, $request, $size) = shellwords($line);
    my ($hour) = split /:/, $time;
    (my $key = $request) =~ tr/a-z_/A-Z-/;
    $hosts{$host}{bytes} += $size;
    push @{ $hosts{$host}{hours}[$hour] }, substr($key, 0, index($key, ' ')) . reverse $n;
}
report 'log', map { $_, $hosts{$_}{bytes}, map @{ $_ // [] }, @{ $hosts{$_}{hours} } } sort keys %hosts;

package Item {
    sub new { my ($class, %fields) = @_; bless { count => 0, %fields }, $class }
    sub value { $_[0]{count} * $_[0]{price} }
    sub take {
        my ($self, $count) = @_;
        die { short => $count - $self->{count} } if $count > $self->{count};
        $self->{count} -= $count;
        return $self;
    }
}
package Perishable {
    our @ISA = 'Item';
    sub value { my $self = shift; $self->SUPER::value() * 0.8 }
}
my @stock = map { (below(3) ? 'Item' : 'Perishable')->new(name => $_, price => below(999) / 10) } @words[0 .. 999];
my ($short, $worth) = (0, 0);
for (1 .. 70000) {
    my $item = $stock[below(scalar @stock)];
    local $@;
    if (below(2)) { $item->{count} += below(30) }
    else { eval { $worth += $item->take(below(20))->value; 1 } or $short += $@->{short} }
}
report 'stock', $short, sprintf('%.2f', $worth), scalar grep $_->isa('Perishable'), @stock;

my $records = join '', map pack('nA12Nd', $_, $words[$_ % 500], below(1e6), $_ / 7), 1 .. 15000;
my ($seen, @recent) = ('');
while (length $records) {
    my ($number, $name, $code, $ratio) = unpack 'nA12Nd', substr $records, 0, 26, '';
    vec($seen, $code % 4096, 1) ^= 1;
    unshift @recent, "\u$name\x{e9}\x{20ac}" . int $ratio;
    splice @recent, 20, 10 if @recent > 40;
}
utf8::encode($_ = uc) for @recent;
report 'records', $seen, @recent;

my @rules = map { eval "sub { my (\$x, \$y) = \@_; \$x > $_ ? sqrt(\$x) + \$y * $_ : abs(\$y - $_) ** 2 }" or die } 1 .. 2500;
my @grid = map { my $y = $_; [map $rules[$_ * $y]->($_, $y), 0 .. 49] } 0 .. 49;
my $trace = 0;
for my $i (0 .. 49) { for my $j (0 .. 49) { for (my $k = 0; $k < 50; $k++) { $trace += $grid[$i][$k] / (1 + $grid[$k][$j]) } } }
report 'grid', sprintf '%.3f', $trace;
