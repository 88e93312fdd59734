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
	"time"
)

// releaseFeatures are those that release 0.2.4 advertises as true.
const releaseFeatures = `{"runtime_identity_resolution":true,"trust_evaluation":true,"authorization_hook":true,
	"authorization_proof_verification":true,"evidence_generation":true,"credential_handoff":true}`

// validate holds that release's rules for a job by itself.
func validate(job object) error {
	text := func(column string) string {
		value, _ := job[column].(string)
		return value
	}
	isControl := func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r", r) || r == 0x7f }
	for column := range job {
		if os.Getenv("STUB_HANDOFF") == "2" && strings.ContainsFunc(text(column), isControl) {
			return fmt.Errorf("%s has control characters", column)
		}
	}
	if _, err := time.LoadLocation(text("schedule_tz")); err != nil {
		return fmt.Errorf("schedule_tz %q is no time zone", text("schedule_tz"))
	}
	announces := strings.HasPrefix(text("delivery_mode"), "announce")
	switch {
	case announces && text("session_target") != "main" && text("delivery_to") == "":
		return errors.New("delivery_to is required")
	case text("parent_id") == "" && text("payload_kind") == "agentTurn" && text("delivery_mode") == "none" &&
		text("delivery_opt_out_reason") == "":
		return errors.New("delivery_opt_out_reason is required")
	case text("schedule_cron") != "" && !validCron(text("schedule_cron")):
		return fmt.Errorf("invalid cron pattern %q", text("schedule_cron"))
	}
	return nil
}

// validCron checks the count of fields, their steps, and the range of plain numbers.
func validCron(line string) bool {
	fields := strings.Fields(line)
	switch len(fields) {
	case 1:
		return slices.Contains(strings.Fields("@yearly @annually @monthly @weekly @daily @midnight @hourly"), fields[0])
	case 5:
		fields = slices.Insert(fields, 0, "0")
	case 6, 7:
	default:
		return false
	}
	bounds := [][2]int{{0, 59}, {0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 7}, {1, 9999}}
	for i, field := range fields {
		for item := range strings.SplitSeq(field, ",") {
			span, _, stepped := strings.Cut(item, "/")
			if span == "" || stepped && !strings.ContainsAny(span, "*?-") {
				return false
			}
			for end := range strings.SplitSeq(span, "-") {
				if n, err := strconv.Atoi(end); err == nil && (n < bounds[i][0] || n > bounds[i][1]) {
					return false
				}
			}
		}
	}
	return true
}

// dispatch fails as that release, with no plugin, does before it starts a job. The real one records this in a run.
func dispatch(db *sql.DB, id string) (any, error) {
	found, err := jobs(db, id)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, errors.New("there is no such job"))
	}
	declared := func(column string) (declaration struct{ Provider, Method string }) {
		text, _ := found[0][column].(string)
		_ = json.Unmarshal([]byte(text), &declaration) // a column that is null declares nothing
		return declaration
	}
	for _, column := range []string{"identity", "authorization"} {
		if provider := declared(column).Provider; provider != "" {
			return nil, fmt.Errorf("%s provider not loaded: %s", column, provider)
		}
	}
	if method := declared("authorization_proof").Method; method != "" { // it knows none of a manifest's
		return nil, fmt.Errorf("unrecognized proof method: %s", method)
	}
	for _, column := range []string{"authorization", "authorization_proof"} {
		if found[0][column] == nil && found[0][column+"_ref"] != nil {
			return nil, fmt.Errorf("%s has only a ref", column)
		}
	}
	return object{"ok": true}, nil
}
