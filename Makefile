MVN ?= mvn -B -ntp
DIST := target/millrace

.PHONY: build test test-full format

build:
	$(MVN) -q package -Dmaven.test.skip
	rm -rf $(DIST) && mkdir -p $(DIST)/bin $(DIST)/lib $(DIST)/conf
	cp -p cli/target/lib/*.jar crds/target/millrace-*.jar runner-image/target/millrace-*.jar cli/target/millrace-*.jar $(DIST)/lib
	cp runner-image/jvm.options $(DIST)/conf
	cp cli/bin/millrace $(DIST)/bin

test:
	$(MVN) test

test-full:
	$(MVN) test -Pfull

format:
	$(MVN) -q spotless:apply
