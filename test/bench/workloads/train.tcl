# Word counts, a settings file, eight queens, a sieve and bank accounts.
set seed 1
proc random {n} {
    global seed
    set seed [expr {$seed * 16807 % 2147483647}]
    expr {$seed % $n}
}

proc wordCounts {count} {
    for {set i 0} {$i < $count} {incr i} {
        append text [format %c [expr {97 + [random 26]}]] [random 40] " "
    }
    foreach word [split [string trim $text]] {incr seen($word)}
    foreach word [array names seen] {lappend rows [list $word $seen($word)]}
    lindex [lsort -integer -decreasing -index 1 $rows] 0 1
}

proc settings {count} {
    set values {}
    for {set i 0} {$i < $count} {incr i} {
        set line "  Option[random 300] = [random 9000]  # line $i"
        if {[regexp {^\s*(\w+)\s*=\s*([^#]*)} $line -> key value]} {
            dict set values [string tolower $key] [string trimright $value]
        }
    }
    string length [join [dict values $values] ,]
}

proc queens {size {placed {}}} {
    if {[llength $placed] == $size} {return 1}
    set found 0
    for {set column 0} {$column < $size} {incr column} {
        set distance [llength $placed]
        foreach other $placed {
            if {$other == $column || abs($other - $column) == $distance} break
            incr distance -1
        }
        if {!$distance} {incr found [queens $size [concat $placed $column]]}
    }
    return $found
}

proc primes {limit} {
    set flags [lrepeat $limit 1]
    for {set i 2} {$i < $limit} {incr i} {
        if {![lindex $flags $i]} continue
        incr found
        for {set j [expr {$i * 2}]} {$j < $limit} {incr j $i} {lset flags $j 0}
    }
    return $found
}

proc withdraw {name amount} {
    upvar 1 $name balance
    if {$amount > $balance} {error "short by [expr {$amount - $balance}]"}
    set balance [expr {$balance - $amount}]
}
proc accounts {count} {
    set balance 100.0
    while {[incr count -1]} {
        switch [lindex {deposit withdraw withdraw interest} [random 4]] {
            deposit {set balance [expr {$balance + [random 90]}]}
            withdraw {incr refused [catch {withdraw balance [random 50]}]}
            default {set balance [expr {$balance * 1.001}]}
        }
    }
    format "%d %.2f" $refused $balance
}

list [wordCounts 20000] [settings 8000] [queens 8] [primes 60000] [accounts 20000]
