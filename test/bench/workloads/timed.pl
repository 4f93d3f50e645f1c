# A publisher's scripts: manuals to HTML, templates, a serialiser and its parser, a search index and
# a spreadsheet. The argument is Perl's source tree, whose manuals serve as data.
BEGIN { push @INC, map "$ARGV[0]/$_", qw(dist/Exporter/lib dist/Carp/lib dist/constant/lib
                                         cpan/Text-Tabs/lib cpan/Text-Balanced/lib) }
use strict;
use warnings;
use Text::Balanced 'extract_bracketed';
use Text::Tabs;

my $seed = 2;
sub draw { my ($limit) = @_; $seed = $seed * 48271 % 2147483647; return $seed % $limit }
sub show { my ($name, @values) = @_; print "$name: ", unpack('%32n*', "@values"), "\n" }

my @paragraphs;
for my $manual (qw(perlfunc perlop perlre perlguts perldiag perlsub)) {
    local $/ = '';
    open my $in, '<', "$ARGV[0]/pod/$manual.pod" or die "$manual: $!";
    push @paragraphs, <$in>;
}
my %entity = ('<' => '&lt;', '>' => '&gt;', '&' => '&amp;');
my %tag = (B => 'b', I => 'i', C => 'code', L => 'a', F => 'tt');
my $html = '';
for (@paragraphs) {
    my $text = $_;
    $text =~ s/\s+\z//;
    if ($text =~ /^=(head(\d)|item)\s*(.*)/s) { $html .= defined $2 ? "<h$2>\L$3\E</h$2>\n" : "<dt>$3\n" }
    elsif ($text =~ /^\s/) { $text =~ s/([<>&])/$entity{$1}/g; $html .= join "\n", '<pre>', expand(split /\n/, $text) }
    else { 1 while $text =~ s/([BICLF])<([^<>]*)>/[$tag{$1}|$2]/; $text =~ y/\n / /s; $html .= "<p>$text\n" }
}
show 'html', $html;
show 'calls', map { (extract_bracketed(substr($_, index $_, '('), '()'))[0] // '-' }
    (grep /^\s.*\(/, @paragraphs)[0 .. 600];

my %postings;
for my $number (0 .. 5000) {
    my %once;
    push @{ $postings{$_} }, $number for grep { length > 3 && !$once{$_}++ } split /\W+/, lc $paragraphs[$number];
}
my @terms = map $_->[0], sort { $b->[1] <=> $a->[1] || $a->[0] cmp $b->[0] }
    map [$_, scalar @{ $postings{$_} }], keys %postings;
for (1 .. 6) {
    my %score;
    for my $term (@terms[map draw(300), 1 .. 60]) { $score{$_} += log(5000 / @{ $postings{$term} }) for @{ $postings{$term} } }
    delete @score{ grep $score{$_} < 6, keys %score };
    show 'search', pack 'w*', sort { $a <=> $b } keys %score;
}

sub tree {
    my $depth = shift or return draw(2) ? $terms[draw(2000)] : draw(1e5) / 8;
    return draw(2) ? [map tree($depth - 1), 0 .. draw(6)] : { map { $terms[draw(99)] => tree($depth - 1) } 0 .. draw(5) };
}
sub encode {
    my ($value) = @_;
    return '[' . join(',', map encode($_), @$value) . ']' if ref $value eq 'ARRAY';
    return '{' . join(',', map qq("$_":) . encode($value->{$_}), sort keys %$value) . '}' if ref $value;
    return $value =~ /^[\d.]+$/ ? $value : qq("$value");
}
sub decode {
    return "$1" if /\G"([^"]*)"/gc or /\G([\d.]+)/gc;
    /\G([[{])/gc or die "syntax error at ", pos;
    my ($opener, @items) = "$1";
    do { push @items, decode() } while /\G[,:]/gc;
    /\G[]}]/gc or die "unclosed $opener";
    return $opener eq '[' ? \@items : {@items};
}
for my $round (1 .. 70) { local $_ = encode(tree(6)); show 'tree', encode(decode()) }

package Cell {
    my $alive = 0;
    sub new { my ($class, $formula) = @_; $alive++; return bless [$formula], $class }
    sub get { my $self = shift; $self->[1] //= $self->[0]->() }
    sub forget { undef $_[0][1] }
    sub DESTROY { $alive-- }
}
my @cells = map { my $constant = draw(500); Cell->new(sub { $constant }) } 1 .. 50;
for my $n (50 .. 2000) {
    my ($left, $right, $operator) = (draw($n), draw($n), (qw(+ - * | ^))[draw(5)]);
    push @cells, Cell->new(eval "sub { int(\$cells[$left]->get $operator \$cells[$right]->get) % 9973 }" || die $@);
}
my $template = "{{name}} has {{count}} copies at {{price}}\n" x 3;
for my $round (1 .. 25) {
    $_->forget for @cells;
    $cells[$round] = Cell->new(sub { $round });
    my $out = '';
    for my $cell (reverse @cells) {
        my %fields = (name => ucfirst $terms[$cell->get % 999], count => $cell->get, price => sprintf '%6.2f', $cell->get / 7);
        $out .= $template =~ s/\{\{(\w+)\}\}/exists $fields{$1} ? $fields{$1} : '?'/ger;
    }
    show 'sheet', $out;
}
