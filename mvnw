#!/bin/sh
# Runs the Maven wrapper on JDK 25, whatever the default JDK is: the formatter ignores toolchains.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
JAVA_HOME=$("$root/scripts/find-jdk")
export JAVA_HOME
exec "$root/.mvn/wrapper/mvnw" "$@"
