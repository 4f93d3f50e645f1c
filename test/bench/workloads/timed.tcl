# A log report, templates, build order, a calculator, common subsequences and heat flow.
set state 2
proc pick {n} {
    expr {[set ::state [expr {$::state * 48271 % 2147483647}]] % $n}
}

proc logReport {count} {
    set totals {}
    while {[incr count -1]} {
        set line [format "10.0.%d.%d GET /page%d.html %d" [pick 4] [pick 250] [pick 80] [pick 5000]]
        lassign [split $line] host method path bytes
        if {[string match 10.0.3.* $host] || ![regexp {/([a-z]+\d+)\.html$} $path -> page]} continue
        if {[dict exists $totals $page]} {incr bytes [dict get $totals $page]}
        dict set totals $page $bytes
    }
    dict get $totals [lindex [lsort [dict keys $totals]] end]
}

proc templates {count} {
    for {set id 0} {$id < $count} {incr id} {
        set name [string map {< &lt; > &gt; & &amp;} "<user[pick 500]> & co"]
        set html [subst {<li id="$id">[string toupper $name] has [pick 30] items</li>}]
        incr length [string length [string range $html [string first > $html] end-5]]
    }
    return $length
}

proc visit {target} {
    global needs done order
    if {[info exists done($target)]} return
    set done($target) 1
    foreach other $needs($target) {visit $other}
    lappend order $target
}
proc buildOrder {count} {
    set ::needs(t0) {}
    for {set i 1} {$i < $count} {incr i} {set ::needs(t$i) [list t[pick $i] t[pick $i] t[pick $i]]}
    while {[incr i -1]} {visit t$i}
    lsearch -exact $::order t[expr {$count / 2}]
}

proc calculator {count} {
    set stack {1}
    while {[incr count -1]} {
        foreach token [list [pick 100] [pick 9] * +] {
            switch -- $token {
                + - * {
                    lassign [lrange $stack end-1 end] a b
                    set stack [lreplace $stack end-1 end [expr "($a $token $b) % 9973"]]
                }
                default {lappend stack $token}
            }
        }
    }
    return $stack
}

proc commonLength {size} {
    foreach name {old new} {
        for {set i 0} {$i < $size} {incr i} {append $name [string index acgt [pick 4]]}
    }
    set above [lrepeat [expr {$size + 1}] 0]
    foreach a [split $old ""] {
        set row [set best 0]
        foreach b [split $new ""] diagonal [lrange $above 0 end-1] up [lrange $above 1 end] {
            if {$a eq $b} {set best [expr {$diagonal + 1}]} elseif {$up > $best} {set best $up}
            lappend row $best
        }
        set above $row
    }
    return $best
}

proc heat {cells steps} {
    set rod [linsert [lrepeat $cells 20.0] 0 300.0]
    while {[incr steps -1]} {
        for {set i 1} {$i < $cells} {incr i} {
            lset rod $i [expr {([lindex $rod $i-1] + [lindex $rod [expr {$i + 1}]]) / 2}]
        }
    }
    format %.3f [lindex $rod 10]
}

list [logReport 25000] [templates 30000] [buildOrder 20000] [calculator 15000] \
    [commonLength 500] [heat 300 500]
