package temporaltest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

func (s *Server) dial(ctx context.Context) (client.Client, error) {
	return client.DialContext(
		ctx,
		client.Options{HostPort: s.Address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))},
	)
}

// answers reports whether every service of the server is up, with its namespace.
func (s *Server) answers() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	c, err := s.dial(ctx)
	if err != nil {
		return false
	}
	defer c.Close()
	_, err = c.DescribeTaskQueue(ctx, "probe", enumspb.TASK_QUEUE_TYPE_WORKFLOW)
	return err == nil
}

// History writes every event of every workflow that the server lists, schedules
// included, one to a line, with its payloads as text. It fails if there is none.
func (s *Server) History(ctx context.Context, w io.Writer) error {
	c, err := s.dial(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	found := false
	for _, query := range []string{"", "TemporalNamespaceDivision IS NOT NULL"} {
		for request := (&workflowservice.ListWorkflowExecutionsRequest{Query: query}); ; {
			page, err := c.ListWorkflow(ctx, request)
			if err != nil {
				return err
			}
			for _, info := range page.GetExecutions() {
				found = true
				id := info.GetExecution()
				const all = enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT
				events := c.GetWorkflowHistory(ctx, id.GetWorkflowId(), id.GetRunId(), false, all)
				for events.HasNext() {
					event, err := events.Next()
					if err != nil {
						return err
					}
					fmt.Fprintln(w, id.GetWorkflowId(), event)
				}
			}
			request.NextPageToken = page.GetNextPageToken()
			if len(request.NextPageToken) == 0 {
				break
			}
		}
	}
	if !found {
		return errors.New("the Temporal server lists no workflow")
	}
	return nil
}
