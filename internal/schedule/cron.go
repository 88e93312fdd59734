package schedule

import (
	"errors"
	"math/bits"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

// cronSyntax is crontab's, with an optional first field for seconds, and with L, W and # for days.
const cronSyntax = cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
	cron.Descriptor | cron.DowNth | cron.DowLast | cron.DomL | cron.DomW |
	cron.DowOrDom | cron.LenientSteps | cron.DowStepToSaturday

// searchYears is the longest gap between two ticks, which is that of a fifth Monday in February.
const searchYears = 40

// starred is the bit that the parser sets in a field that was written as * or ?.
const starred = 1 << 63

func parseFields(fields []string) (*cron.SpecSchedule, error) {
	if last := len(fields) - 1; last > 0 {
		fields[last] = markLastWeekdays(fields[last])
	}
	parsed, err := cron.MustNewParser(cronSyntax).WithMaxSearchYears(searchYears).Parse(strings.Join(fields, " "))
	if err != nil {
		return nil, plainCronError(err)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok || min(spec.Second, spec.Minute, spec.Hour, spec.Month) == 0 ||
		spec.Dom == 0 && len(spec.DomConstraints) == 0 || spec.Dow == 0 && len(spec.DowConstraints) == 0 {
		return nil, errors.New("a field is empty")
	}
	spec.Location = time.UTC
	if spec.Next(time.Unix(0, 0)).IsZero() {
		return nil, errors.New("no year has that day")
	}
	return spec, nil
}

// plainCronError rewords the parser's errors that speak of its own workings.
func plainCronError(err error) error {
	if text := err.Error(); strings.Contains(text, "failed to parse int") || strings.Contains(text, "hash option") {
		return errors.New("a field has a form that is not known; write a number, a name, a range, a list or a step, " +
			"or one day such as L, 15W, 5L or mon#2")
	}
	return err
}

// markLastWeekdays rewrites 5L, the month's last Friday, as the parser's 5#L.
func markLastWeekdays(weekdays string) string {
	items := strings.Split(strings.ToUpper(weekdays), ",")
	for i, item := range items {
		if day, last := strings.CutSuffix(item, "L"); last && day != "" && !strings.Contains(day, "#") {
			items[i] = day + "#L"
		}
	}
	return strings.Join(items, ",")
}

// PlainCron rewrites a line for a scheduler whose syntax differs from ours. Each field becomes * or a list of numbers.
// The result has five fields, or six if it needs seconds. A word such as @daily stays as it is.
// ok is false for a line with L, W or #, which no list can express, and for one that is not valid.
func PlainCron(line string) (plain string, ok bool) {
	if strings.HasPrefix(strings.TrimSpace(line), "@") {
		return line, true
	}
	spec, err := parseFields(strings.Fields(line))
	if err != nil || len(spec.DomConstraints)+len(spec.DowConstraints) > 0 {
		return "", false
	}
	var fields []string
	if spec.Second != 1 {
		fields = append(fields, listField(spec.Second))
	}
	for _, field := range []uint64{spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow} {
		fields = append(fields, listField(field))
	}
	return strings.Join(fields, " "), true
}

func listField(field uint64) string {
	if field&starred != 0 {
		return "*"
	}
	var values []string
	for ; field != 0; field &= field - 1 {
		values = append(values, strconv.Itoa(bits.TrailingZeros64(field)))
	}
	return strings.Join(values, ",")
}
