# build.sh [CHOICE ACTION]...: builds app.c. When tuning tries a CHOICE, its ACTION is either a flag
# for the compiler, or a command that follows a build of a wrong program.
flags= after=
while [ $# != 0 ]; do
  if cat instr-pgo/bin/cc instr-pgo/feedback.tuning 2>/dev/null | tr -d ' ' | grep -q "$1"; then
    case $2 in
    -*) flags="$flags $2" ;;
    *) flags=-DANSWER=0 after=$2 ;;
    esac
  fi
  shift 2
done
$CC -O2 -w --no-lto $flags app.c -o app && eval "$after"
