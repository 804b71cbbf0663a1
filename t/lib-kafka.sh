# shellcheck shell=sh
# shellcheck disable=SC2154 # lib-engine.sh sets test_scratch
# Source this after lib-engine.sh: a real Kafka of the script's own, one KRaft node on loopback.
# It is stopped when the script ends.  A JVM is costly, so let few scripts start one.

# shellcheck source=lib-consume.sh
. "$SNUBA_SOURCE/t/lib-consume.sh"

PATH=$SNUBA_BUILD/t/helper:$PATH
kafka_jars=${SNUBA_DEPS-/usr/local/lib/snuba}/kafka
kafka_java="java -Xmx320m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData
	-Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Djava.net.preferIPv4Stack=true"

# Skip the whole script if Kafka is not installed.
test_need_kafka() {
	test -d "$kafka_jars" && command -v java >/dev/null && command -v kcat >/dev/null && return
	# shellcheck disable=SC2034 # sharness reads it
	skip_all='skipped: no Kafka; run "etc/install-deps --test"'
	test_done
}

# Besides DEFAULT_BROKERS, it listens at $kafka_secure for SASL over TLS: the user "snuba", the
# password "kafka-secret", and the certificate kafka/cert.pem.
configure_kafka() {
	# "make check" has built this, but a benchmark may come first.
	command -v kafka-tool >/dev/null || make -s -C "$SNUBA_BUILD" t/helper/kafka-tool || return
	set -- "$(free_port)" "$(free_port)" "$(free_port)" "$test_scratch/kafka"
	DEFAULT_BROKERS=127.0.0.1:$1 kafka_secure=127.0.0.1:$2
	export DEFAULT_BROKERS kafka_secure
	mkdir "$4" &&
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1 \
			-addext subjectAltName=IP:127.0.0.1 -keyout "$4/key.pem" -out "$4/cert.pem" 2>/dev/null &&
		cat "$4/key.pem" "$4/cert.pem" >"$4/store.pem" &&
		cat >"$4/server.properties" <<-EOF
			process.roles=broker,controller
			node.id=1
			log.dirs=$4/data
			listeners=PLAINTEXT://127.0.0.1:$1,SASL_SSL://127.0.0.1:$2,CONTROLLER://127.0.0.1:$3
			listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
			controller.listener.names=CONTROLLER
			controller.quorum.voters=1@127.0.0.1:$3
			broker.heartbeat.interval.ms=300
			broker.session.timeout.ms=6000
			auto.create.topics.enable=false
			offsets.topic.num.partitions=1
			offsets.topic.replication.factor=1
			transaction.state.log.num.partitions=1
			transaction.state.log.replication.factor=1
			transaction.state.log.min.isr=1
			group.initial.rebalance.delay.ms=0
			group.min.session.timeout.ms=100
			group.coordinator.append.linger.ms=0
			log.cleaner.dedupe.buffer.size=2097152
			ssl.keystore.type=PEM
			ssl.keystore.location=$4/store.pem
			sasl.enabled.mechanisms=PLAIN
			listener.name.sasl_ssl.plain.sasl.jaas.config=\\
			org.apache.kafka.common.security.plain.PlainLoginModule required user_snuba="kafka-secret";
		EOF
}

# Start the broker, or start it again, and wait until it answers.  It sets DEFAULT_BROKERS.
# "finish kafka TERM" stops it, and "crash kafka" kills it.
# shellcheck disable=SC2086 # $kafka_java is several words
start_kafka() {
	test_properties=$test_scratch/kafka/server.properties
	if test ! -f "$test_properties"; then
		configure_kafka && $kafka_java -cp "$kafka_jars/*" kafka.tools.StorageTool format \
			--cluster-id c251YmEtdGVzdC1rYWZrYQ --config "$test_properties" || return
	fi
	start kafka $kafka_java -cp "$kafka_jars/*" kafka.Kafka "$test_properties" &&
		test_eventually 180 kafka_answers
}

kafka_answers() {
	kcat -b "$DEFAULT_BROKERS" -L -m 1 2>/dev/null | grep -q 'broker 1 at'
}

# create_topic TOPIC [PARTITIONS]
create_topic() {
	kafka-tool create "$1" "${2-1}"
}

# produce TOPIC [KCAT_OPTION...]: one message for each line of input.
produce() {
	kcat -b "$DEFAULT_BROKERS" -P -X sticky.partitioning.linger.ms=0 -t "$@"
}

# read_topic TOPIC [KCAT_OPTION...]: print all that it holds.
read_topic() {
	kcat -b "$DEFAULT_BROKERS" -C -e -q -X fetch.wait.max.ms=10 -t "$@"
}

# has_committed TOPIC GROUP TOTAL: the group's offsets add up to this, with no batch unfinished.
has_committed() {
	kafka-tool offsets "$1" "$2" | awk -v total="$3" '
		$2 > 0 { sum += $2 }
		$3 ~ /^snuba/ { unfinished = 1 }
		END { exit !NR || unfinished || sum != total }'
}

# Before the engine starts: make it take upstream's way of logging in, and start a Redis for
# upstream, which is then run as "env $for_upstream COMMAND".
prepare_for_upstream() {
	mkdir -p "$SNUBA_HOME/engine.d" && cat >"$SNUBA_HOME/engine.d/basic-auth.xml" <<-EOF &&
		<clickhouse><http_handlers replace="replace"><defaults/></http_handlers></clickhouse>
	EOF
		set -- "$(free_port)" && start redis redis-server --bind 127.0.0.1 --port "$1" --save "" &&
		export for_upstream="REDIS_PORT=$1 LOG_LEVEL=warning"
}
