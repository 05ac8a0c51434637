// Package cluster is what replenish needs of a Temporal namespace, and how it finds an external one.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc/codes"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/workflows"
)

// bindingKey holds the ledger's ID in the namespace's data.
const bindingKey = "replenish.ledger"

// ErrOtherLedger means that the namespace's workflows refer to another ledger's passes and holds.
var ErrOtherLedger = errors.New("is bound to another ledger")

// settleLimit is how long a server gets to come back, or to notice a new namespace.
const settleLimit = time.Minute

// Prepare binds the namespace to a ledger, and registers the search attributes that it lacks.
func Prepare(ctx context.Context, c client.Client, name string, id ledger.ID, log *slog.Logger) error {
	for deadline := time.Now().Add(settleLimit); ; time.Sleep(100 * time.Millisecond) {
		err := bind(ctx, c, name, id, log)
		if err == nil {
			err = registerAttributes(ctx, c, name)
		}
		if !unsettled(err) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

// unsettled reports a failure that waiting cures. The SDK does not retry the calls made here.
func unsettled(err error) bool {
	_, notYetKnown := errors.AsType[*serviceerror.NamespaceNotFound](err)
	code := serviceerror.ToStatus(err).Code()
	return notYetKnown || code == codes.Unavailable || code == codes.ResourceExhausted
}

func bind(ctx context.Context, c client.Client, name string, id ledger.ID, log *slog.Logger) error {
	for attempt := 0; ; attempt++ {
		described, err := c.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: name})
		if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
			return config.InputError{Err: fmt.Errorf("namespace %s does not exist; create it with: temporal operator namespace create --namespace %[1]s", name)}
		}
		if err != nil {
			return fmt.Errorf("cannot read namespace %s: %w", name, err)
		}
		switch bound := ledger.ID(described.GetNamespaceInfo().GetData()[bindingKey]); bound {
		case id:
			return nil
		case "":
		default:
			return config.InputError{Err: fmt.Errorf("namespace %s %w (%s; this one is %s). Point ledger at the database that the other workers use, or choose another namespace with TEMPORAL_NAMESPACE",
				name, ErrOtherLedger, bound, id)}
		}
		// Two workers may race here, so the binding is read again, and one failure is forgiven.
		_, err = c.WorkflowService().UpdateNamespace(ctx, &workflowservice.UpdateNamespaceRequest{
			Namespace: name, UpdateInfo: &namespace.UpdateNamespaceInfo{Data: map[string]string{bindingKey: string(id)}},
		})
		if forbidden(err) {
			log.WarnContext(ctx, "not permitted to bind the namespace to this ledger, so a worker with another ledger will not be refused; Temporal Cloud cannot bind it, and elsewhere an administrator can",
				"command", fmt.Sprintf("temporal operator namespace update --namespace %s --data %s=%s", name, bindingKey, id))
			return nil
		}
		if attempt > 1 {
			return fmt.Errorf("cannot bind namespace %s to this ledger: %w", name, cmp.Or(err, errors.New("the server does not keep its data")))
		}
	}
}

func forbidden(err error) bool {
	_, denied := errors.AsType[*serviceerror.PermissionDenied](err)
	_, unimplemented := errors.AsType[*serviceerror.Unimplemented](err)
	return denied || unimplemented
}

// Attributes returns the search attributes by name.
func Attributes() map[string]enums.IndexedValueType {
	attributes := map[string]enums.IndexedValueType{}
	for _, key := range workflows.SearchAttributes {
		attributes[key.GetName()] = key.GetValueType()
	}
	return attributes
}

// usable asks in a way that any worker is permitted to, and that fails until every attribute is live.
func usable(ctx context.Context, c client.Client, name string) error {
	var terms []string
	for _, key := range workflows.SearchAttributes {
		terms = append(terms, key.GetName()+` = "none"`)
	}
	_, err := c.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Namespace: name, Query: strings.Join(terms, " AND ")})
	return err
}

func registerAttributes(ctx context.Context, c client.Client, name string) error {
	err := usable(ctx, c, name)
	if _, unknown := errors.AsType[*serviceerror.InvalidArgument](err); !unknown {
		return err
	}
	// Another worker may be adding them too, and a cluster takes some seconds to notice them.
	for range 60 {
		_, err = c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: name, SearchAttributes: Attributes()})
		if forbidden(err) || ctx.Err() != nil {
			break
		}
		if err = usable(ctx, c, name); err == nil {
			return nil
		}
		time.Sleep(500 * time.Millisecond)
	}
	command, cloud := "temporal operator search-attribute create --namespace "+name, "tcld namespace search-attributes add --namespace "+name
	for _, key := range workflows.SearchAttributes {
		command += fmt.Sprintf(" --name %s --type %s", key.GetName(), key.GetValueType())
		cloud += fmt.Sprintf(" --search-attribute %s=%s", key.GetName(), key.GetValueType())
	}
	if strings.Contains(name, ".") { // Temporal Cloud's are NAME.ACCOUNT, but anyone's may have a dot.
		command = cloud + "\nor, if this is not Temporal Cloud: " + command
	}
	return fmt.Errorf("cannot register the search attributes (%w). Have an administrator run: %s", err, command)
}
