// Package schedulerstub stands in for openclaw-scheduler's command line. It stores jobs, and runs none.
// With hand-off 2 it follows release 0.2.4: its features, its rules for a job, and what stops one at dispatch.
//
// It keeps them in the SQLite file $SCHEDULER_DB, and adds each call to $SCHEDULER_DB.calls.
//
//	STUB_HANDOFF   the version that it advertises; unset, it has no capabilities command
//	STUB_FEATURES  the features that it advertises, as a JSON object
//	STUB_DROPS     a column that it accepts and does not store
//	STUB_FAILS     it fails a call that contains this text, other than a validation
//	STUB_GARBLES   it performs a call that contains this text, and answers with no JSON
package schedulerstub

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// Name is the program's.
const Name = "openclaw-scheduler"

// columns are a job's, by hand-off version.
var columns = []string{
	`id name enabled schedule_cron schedule_tz session_target agent_id payload_kind payload_message payload_model payload_thinking
	execution_intent execution_read_only run_timeout_ms overlap_policy max_retries max_queued_dispatches max_pending_approvals
	max_trigger_fanout delivery_mode delivery_channel delivery_to delivery_opt_out_reason delivery_guarantee origin parent_id trigger_on
	trigger_delay_s trigger_condition approval_required approval_timeout_s approval_auto context_retrieval context_retrieval_limit
	output_store_limit_bytes output_excerpt_limit_bytes output_summary_limit_bytes output_offload_threshold_bytes preferred_session_key
	auth_profile delete_after_run`,
	`identity_principal identity_run_as identity_attestation identity_ref identity_subject_kind identity_subject_principal
	identity_trust_level identity_delegation_mode identity authorization_proof_ref authorization_proof authorization_ref authorization
	evidence_ref evidence contract_required_trust_level contract_trust_enforcement contract_sandbox contract_allowed_paths contract_network
	contract_max_cost_usd contract_audit child_credential_policy verify_shell verify_timeout_s verify_on_failure`,
	`approval_risk_level approval_approver_scope output_format`,
	`handoff_version handoff_artifact_digest handoff_artifact_payload effective_task_hash`,
}

func columnsUpTo(version int) []string { return strings.Fields(strings.Join(columns[:version], " ")) }

type object = map[string]any

// Main is the program.
func Main() {
	call := strings.Join(os.Args[1:], " ")
	matches := func(variable string) bool {
		return os.Getenv(variable) != "" && strings.Contains(call, os.Getenv(variable)) &&
			!strings.HasPrefix(call, "--json jobs validate ")
	}
	var reply any
	err := record(call)
	if matches("STUB_FAILS") {
		err = errors.New("the stand-in was told to fail")
	}
	if err == nil {
		reply, err = answer(os.Args[1:])
	}
	switch {
	case err != nil:
		fmt.Fprintf(
			os.Stderr,
			"file:///cli.js:1\n  throw new Error(why);\n  ^\n\nError: %v\n    at main (cli.js:1:1)\n\nNode.js v22\n",
			err,
		)
		os.Exit(1)
	case matches("STUB_GARBLES"):
		fmt.Println("Done.")
	default:
		_ = json.NewEncoder(os.Stdout).Encode(reply) // the caller sees a missing answer
	}
}

func record(call string) error {
	if os.Getenv("SCHEDULER_DB") == "" {
		return errors.New("SCHEDULER_DB is not set")
	}
	log, err := os.OpenFile(os.Getenv("SCHEDULER_DB")+".calls", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(log, call)
	return errors.Join(err, log.Close())
}

func answer(args []string) (any, error) {
	is := func(count int, words ...string) bool {
		return len(args) == 1+len(words)+count && args[0] == "--json" && slices.Equal(args[1:1+len(words)], words)
	}
	if handoff := os.Getenv("STUB_HANDOFF"); is(0, "capabilities") && handoff != "" {
		usual := "{}"
		if handoff == "2" {
			usual = releaseFeatures
		}
		features := json.RawMessage(cmp.Or(os.Getenv("STUB_FEATURES"), usual))
		return object{
			"scheduler_version": "stand-in",
			"schema_version":    23,
			"handoff_version":   handoff,
			"features":          features,
		}, nil
	}
	if is(1, "jobs", "validate") {
		var job object
		if err := json.Unmarshal([]byte(args[3]), &job); err != nil {
			return nil, err
		}
		return object{"ok": true, "valid": true}, validate(job)
	}
	db, err := open()
	if err != nil {
		return nil, err
	}
	defer db.Close()
	switch {
	case is(0, "jobs", "list"):
		return jobs(db, "%")
	case is(1, "jobs", "add"):
		return store(db, "", args[3])
	case is(2, "jobs", "update"):
		return store(db, args[3], args[4])
	case is(1, "jobs", "run"):
		return dispatch(db, args[3])
	case is(1, "jobs", "delete"):
		_, err := db.Exec("DELETE FROM jobs WHERE id = ?", args[3])
		return object{"ok": true, "job_id": args[3], "deleted": true}, err
	}
	return nil, errors.New("unknown command")
}

func open() (*sql.DB, error) {
	db, err := sql.Open("sqlite", os.Getenv("SCHEDULER_DB"))
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
		CREATE TABLE IF NOT EXISTS jobs (` + strings.Join(columnsUpTo(len(columns)), ", ") + `, created_at DEFAULT (datetime('now')), PRIMARY KEY (id));
		CREATE TABLE IF NOT EXISTS runs (id, job_id, status, started_at);
		CREATE TABLE IF NOT EXISTS job_dispatch_queue (id, job_id, status, created_at);
		CREATE TABLE IF NOT EXISTS approvals (id, job_id, status, requested_at)`)
	return db, err
}

func jobs(db *sql.DB, pattern string) (all []object, err error) {
	var pairs []string
	for _, column := range columnsUpTo(len(columns)) {
		pairs = append(pairs, "'"+column+"', "+column)
	}
	var data []byte
	err = db.QueryRow("SELECT json_group_array(json_object("+strings.Join(pairs, ", ")+")) FROM jobs WHERE id LIKE ?", pattern).
		Scan(&data)
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	return all, err
}

// store adds a job, or updates the one with that id. It is stricter than the real program about what it is sent.
func store(db *sql.DB, id, spec string) (any, error) {
	var fields object
	if err := json.Unmarshal([]byte(spec), &fields); err != nil {
		return nil, err
	}
	if err := check(db, fields, id == ""); err != nil {
		return nil, err
	}
	delete(fields, os.Getenv("STUB_DROPS"))
	var names []string
	var values []any
	for name, value := range fields {
		if number, ok := value.(float64); ok && number == float64(int64(number)) {
			value = int64(number)
		}
		names, values = append(names, name), append(values, value)
	}
	list, marks := "("+strings.Join(names, ", ")+")", "(?"+strings.Repeat(", ?", len(names)-1)+")"
	statement := "INSERT INTO jobs " + list + " VALUES " + marks
	if id != "" {
		statement, values = "UPDATE jobs SET "+list+" = "+marks+" WHERE id = ?", append(values, id)
	} else {
		id, _ = fields["id"].(string)
	}
	if _, err := db.Exec(statement, values...); err != nil {
		return nil, err
	}
	stored, err := jobs(db, id)
	return object{"ok": true, "job": append(stored, nil)[0]}, err
}

func check(db *sql.DB, fields object, adding bool) error {
	version, _ := strconv.Atoi(cmp.Or(os.Getenv("STUB_HANDOFF"), "1"))
	for name, value := range fields {
		_, isObject := value.(object)
		_, isBool := value.(bool)
		switch {
		case !slices.Contains(columnsUpTo(version), name):
			return fmt.Errorf("hand-off %d has no field %s", version, name)
		case isObject,
			isBool != (name == "enabled"),
			adding && value == nil,
			!adding && (name == "id" || name == "origin"):
			return fmt.Errorf("%s cannot be %v here", name, value)
		}
	}
	if parent, ok := fields["parent_id"].(string); ok {
		if found, err := jobs(db, parent); err != nil || len(found) == 0 {
			return errors.New("the parent does not exist")
		}
	}
	return validate(fields)
}
