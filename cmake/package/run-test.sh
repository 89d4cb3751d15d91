#!/bin/sh
# Starts a test for CTest, on the drivers that GPUMOCK_DRIVER names at that time.
# usage: run-test.sh GPUMOCK any|fake [OPTION...] -- COMMAND...
gpumock=$1 drivers=$2
shift 2

only_lists=false
for word; do
  if [ "$word" = --gtest_list_tests ]; then only_lists=true; fi
done

case ${GPUMOCK_DRIVER:-fake} in
  fake) ;;
  real)
    if [ "$drivers" = any ]; then
      while [ "$1" != -- ]; do shift; done
      shift
      exec "$@"
    elif ! $only_lists; then
      echo "[  SKIPPED ] gpumock: this test needs the fake drivers"
      exit 0
    fi
    ;;
  *)
    echo "gpumock: GPUMOCK_DRIVER: unknown value \"$GPUMOCK_DRIVER\"; expected fake or real" >&2
    exit 2
    ;;
esac

$only_lists || exec "$gpumock" run "$@"

# A finding in a static object should fail each test, and not keep CTest from knowing them.
{ errors=$("$gpumock" run "$@" 2>&1 >&3); } 3>&1
status=$?
if [ $status -eq 0 ] || [ $status -eq 86 ]; then exit 0; fi
printf '%s\n' "$errors" >&2
exit $status
